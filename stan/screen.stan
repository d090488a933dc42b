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
  vector[n_doses] signal; // smoothed signal left, as a fraction of vehicle
  matrix[n_doses, n_doses] correlation; // of the smooth remainder
  real<lower=0> least_noise;
  vector[2] g_limits;
  vector[2] theta_prior, g_prior, gap_prior, g2_prior, eta_prior, tau_prior;
  vector[2] noise_prior, shared_prior, shrink_prior, nu_prior;
  vector[2] vehicle_prior, level_prior, second_prior;
}
transformed data {
  matrix[n_doses, n_wells] at_dose = identity_matrix(n_doses)[ : , dose_index];
  vector[3] term_mean = [vehicle_prior[1], level_prior[1], second_prior[1]]';
}
parameters {
  real<lower=theta_prior[1], upper=theta_prior[2]> theta;
  real<lower=g_limits[1], upper=g_limits[2]> g;
  real<lower=0> gap, g2, eta, tau, noise;
  real<lower=0, upper=1> shared, shrink;
  real<lower=2> nu;
  vector<multiplier=sqrt(2 / nu)>[n_wells] log_weight;
}
model {
  vector[n_doses] variance = noise_variance(signal, least_noise, noise, shrink);
  vector[n_wells] precision = exp(log_weight) ./ ((1 - shared) * variance[dose_index]);
  vector[n_doses] dose_precision = at_dose * precision;
  vector[n_doses] centre = at_dose * (precision .* response) ./ dose_precision;
  matrix[n_doses, 3] terms = curve_terms(log10_conc - theta, g, gap, g2);
  vector[3] term_sd = [hypot(vehicle_prior[2], tau), level_prior[2], second_prior[2]]';

  target += log_student_lpdf(g | g_prior) + log_student_lpdf(noise | noise_prior);
  gap ~ lognormal(gap_prior[1], gap_prior[2]);
  g2 ~ lognormal(g2_prior[1], g2_prior[2]);
  eta ~ lognormal(eta_prior[1], eta_prior[2]);
  tau ~ lognormal(tau_prior[1], tau_prior[2]);
  shared ~ beta(shared_prior[1], shared_prior[2]);
  shrink ~ beta(shrink_prior[1], shrink_prior[2]);
  nu ~ gamma(nu_prior[1], nu_prior[2]);
  target += gamma_lpdf(exp(log_weight) | nu / 2, nu / 2) + sum(log_weight);

  // The wells about their dose's centre, then the centres about the curve.
  target += (sum(log(precision)) - sum(log(dose_precision))
             - dot_product(precision, square(response - centre[dose_index]))) / 2;
  centre ~ multi_normal(terms * term_mean,
                        add_diag(curve_covariance(terms, term_sd, eta, correlation),
                                 shared * variance + inv(dose_precision)));
}
generated quantities {
  real mu;
  vector[n_doses] dose_mean;
  {
    // Matheron's rule: draw everything from the prior, then move it by its misfit to the wells.
    vector[n_doses] variance = noise_variance(signal, least_noise, noise, shrink);
    vector[n_wells] precision = exp(log_weight) ./ ((1 - shared) * variance[dose_index]);
    vector[n_doses] error_variance = inv(at_dose * precision);
    vector[n_doses] centre = at_dose * (precision .* response) .* error_variance;
    matrix[n_doses, 3] terms = curve_terms(log10_conc - theta, g, gap, g2);
    vector[3] term_sd = [hypot(vehicle_prior[2], tau), level_prior[2], second_prior[2]]';
    matrix[n_doses, n_doses] covariance = add_diag(
        curve_covariance(terms, term_sd, eta, correlation), shared * variance);

    vector[3] coefficients = to_vector(normal_rng(term_mean, term_sd));
    vector[n_doses] drawn = multi_normal_rng(terms * coefficients, add_diag(
        quad_form_diag(correlation, eta * terms[ : , 2]), shared * variance + 1e-10));
    vector[n_doses] pull = mdivide_left_spd(add_diag(covariance, error_variance),
        centre - to_vector(normal_rng(drawn, sqrt(error_variance))));
    mu = coefficients[1] + square(term_sd[1]) * dot_product(terms[ : , 1], pull);
    dose_mean = drawn + covariance * pull;
  }
}
