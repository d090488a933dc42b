// The paper's model, with one mean for the controls and another baseline for the treated wells.
functions {
  #include functions/changepoint.stan
}
data {
  #include blocks/wells_data.stan
  #include blocks/kernel_data.stan
  vector[2] g_prior;
  vector[2] mu_control_prior;
}
parameters {
  #include blocks/wells_parameters.stan
  #include blocks/kernel_parameters.stan
  real<lower=0.1> g;
  real<multiplier=mu_control_prior[2]> mu_control;
}
transformed parameters {
  real eta = exp(log_eta);
}
model {
  vector[n_doses] envelope = logistic_envelope(log10_conc - theta, eta, g);
  matrix[n_doses, n_doses] correlation = smooth_correlation(log10_conc, rho);
  dose_mean ~ changepoint(mu, envelope, correlation, sigma);
  mu_control ~ normal(mu_control_prior[1], mu_control_prior[2]);
  controls ~ student_t(nu, mu_control, hypot(sigma, sigma_rep));
  g ~ gamma(g_prior[1], g_prior[2]);
  #include blocks/kernel_model.stan
  #include blocks/wells_model.stan
}
