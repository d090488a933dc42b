// The default model: a logistic step, a second one that may lie beyond the doses, and a smooth
// remainder. Each Student-t well is a normal with a gamma weight, so all that is linear in the
// curve integrates out; the baseline and the dose means are drawn afterwards.
functions {
  #include functions/screen.stan
}
data {
  int<lower=1> n_doses;
  int<lower=1> n_wells;
  vector[n_doses] log10_conc;
  array[n_wells] int<lower=1, upper=n_doses> dose_index;
  vector[n_wells] response;
  #include blocks/bounds_data.stan
  int<lower=1> n_series;
  array[n_wells] int<lower=1, upper=n_series> series_index;
  vector[n_series] series_centres; // what each series' row predicts of its level; they sum to 0
  vector[n_doses] series_loading; // what a level of 1 adds to a well
  real<lower=0> series_sd;
  vector[n_doses] signal; // smoothed signal left, as a fraction of vehicle
  matrix[n_doses, n_doses] correlation; // of the smooth remainder
  real<lower=0> least_noise;
  vector[2] g_limits;
  vector[2] theta_prior, eta_prior, tau_prior;
  vector[2] noise_prior, shared_prior, shrink_prior, nu_prior, vehicle_prior;
  array[2] vector[2] g_priors, gap_priors, g2_priors; // of a usual curve, and of an odd one
  array[2] vector[5] steps_priors; // likewise
  real<lower=0, upper=1> odd_share;
}
transformed data {
  matrix[n_doses, n_wells] at_dose = identity_matrix(n_doses)[ : , dose_index];
  vector[2] kind_share = [1 - odd_share, odd_share]';
}
parameters {
  real<lower=theta_prior[1], upper=theta_prior[2]> theta;
  real<lower=g_limits[1], upper=g_limits[2]> g;
  real<lower=0> gap, g2, eta, tau, noise;
  real<lower=0, upper=1> shared, shrink;
  real<lower=2> nu;
  vector<multiplier=sqrt(2 / nu)>[n_wells] log_weight;
  sum_to_zero_vector[n_series] series_shift;
  vector<lower=0>[n_bounds] excess; // how far the truth lies beyond each bound
}
transformed parameters {
  matrix[n_doses + 1, 2] weights = step_weights(log10_conc - theta, g, gap, g2);
  real baseline_sd = hypot(vehicle_prior[2], tau);
  vector[n_doses] variance = noise_variance(signal, least_noise, noise, shrink);
  vector[n_doses] centre, error_variance; // of each dose's weighted wells
  real wells_about_centres; // this and the next are log densities
  vector[2] as_kind = log(kind_share); // of the steps and the centres, for a usual and an odd curve
  {
    vector[n_series] level = series_centres + series_sd * series_shift;
    vector[n_wells] reading = response - level[series_index] .* series_loading[dose_index];
    reading[bounded] = reading[bounded] + side .* excess;
    vector[n_wells] precision = exp(log_weight) ./ ((1 - shared) * variance[dose_index]);
    error_variance = inv(at_dose * precision);
    centre = at_dose * (precision .* reading) .* error_variance;
    wells_about_centres = (sum(log(precision)) + sum(log(error_variance))
                           - dot_product(precision, square(reading - centre[dose_index]))) / 2;

    matrix[n_doses + 1, n_doses + 1] remainder = remainder_covariance(
        weights, eta, correlation, shared * variance + error_variance);
    for (kind in 1 : 2) {
      if (kind_share[kind] > 0) {
        as_kind[kind] += log_student_lpdf(g | g_priors[kind])
                         + lognormal_lpdf(gap | gap_priors[kind][1], gap_priors[kind][2])
                         + lognormal_lpdf(g2 | g2_priors[kind][1], g2_priors[kind][2]);
        as_kind[kind] += multi_normal_lpdf(
            centre | site_mean(weights, vehicle_prior[1], steps_priors[kind])[2 : ],
            (remainder + steps_covariance(weights, baseline_sd, steps_priors[kind]))[2 : , 2 : ]);
      }
    }
  }
}
model {
  target += log_student_lpdf(noise | noise_prior);
  eta ~ lognormal(eta_prior[1], eta_prior[2]);
  tau ~ lognormal(tau_prior[1], tau_prior[2]);
  shared ~ beta(shared_prior[1], shared_prior[2]);
  shrink ~ beta(shrink_prior[1], shrink_prior[2]);
  nu ~ gamma(nu_prior[1], nu_prior[2]);
  series_shift ~ std_normal();
  target += gamma_lpdf(exp(log_weight) | nu / 2, nu / 2) + sum(log_weight);
  target += wells_about_centres + log_sum_exp(as_kind);
}
generated quantities {
  real odd = bernoulli_rng(exp(as_kind[2] - log_sum_exp(as_kind)));
  real mu;
  vector[n_doses] dose_mean;
  {
    int kind = odd > 0 ? 2 : 1;
    vector[n_doses + 1] sites = sites_rng(
        site_mean(weights, vehicle_prior[1], steps_priors[kind]),
        steps_covariance(weights, baseline_sd, steps_priors[kind])
        + remainder_covariance(weights, eta, correlation, shared * variance),
        centre, error_variance);
    mu = sites[1];
    dose_mean = sites[2 : ];
  }
}
