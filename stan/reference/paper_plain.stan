// The paper's equations and priors, transcribed one element at a time with no thought for speed.
// It shares nothing with paper.stan, for which it is the test oracle and the benchmark baseline.
data {
  int n_doses;
  int n_wells;
  int n_controls;
  vector[n_doses] log10_conc;
  array[n_wells] int dose_index;
  vector[n_wells] response;
  vector[n_controls] controls;
}
parameters {
  real mu;
  real<lower=0> sigma;
  real<lower=0> sigma_rep;
  real<lower=1> nu;
  vector[n_doses] dose_mean;
  real<lower=0> rho;
  real<lower=0> eta;
  real<lower=0.1> g;
  real<lower=min(log10_conc), upper=max(log10_conc)> theta;
}
model {
  matrix[n_doses, n_doses] K;
  for (i in 1 : n_doses) {
    for (j in 1 : n_doses) {
      real x_i = log10_conc[i];
      real x_j = log10_conc[j];
      real k2 = eta ^ 2 * (x_i - theta) ^ 2 * (x_j - theta) ^ 2 * exp(-(x_i - x_j) ^ 2 / rho ^ 2);
      K[i, j] = inv_logit(g * (x_i - theta)) * k2 * inv_logit(g * (x_j - theta));
    }
    K[i, i] += sigma ^ 2;
  }

  mu ~ normal(0, 0.1);
  sigma ~ inv_gamma(1, 2);
  sigma_rep ~ inv_gamma(1, 0.1);
  nu ~ gamma(2, 0.1);
  rho ~ gamma(50, 20);
  eta ~ normal(1, 1);
  g ~ gamma(10, 1);

  dose_mean ~ multi_normal(rep_vector(mu, n_doses), K);
  for (well in 1 : n_wells) {
    response[well] ~ student_t(nu, dose_mean[dose_index[well]], sigma_rep);
  }
  for (control in 1 : n_controls) {
    controls[control] ~ student_t(nu, mu, sqrt(sigma ^ 2 + sigma_rep ^ 2));
  }
}
