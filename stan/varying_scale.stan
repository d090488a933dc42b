// The paper's model, with ρ²(1 + d²)(1 + d′²) in place of ρ², where d = x − θ.
functions {
  #include functions/changepoint.stan
}
data {
  #include blocks/wells_data.stan
  #include blocks/kernel_data.stan
  vector[2] g_prior;
}
parameters {
  #include blocks/wells_parameters.stan
  #include blocks/kernel_parameters.stan
  real<lower=0.1> g;
}
transformed parameters {
  real eta = exp(log_eta);
}
model {
  vector[n_doses] envelope = logistic_envelope(log10_conc - theta, eta, g);
  // (x − x′)² / ((1 + d²)(1 + d′²)) = sin²(arctan d − arctan d′), which is the periodic kernel.
  matrix[n_doses, n_doses] correlation
      = gp_periodic_cov(to_array_1d(atan(log10_conc - theta)), 1.0, sqrt2() * rho, pi());
  dose_mean ~ changepoint(mu, envelope, correlation, sigma);
  controls ~ student_t(nu, mu, hypot(sigma, sigma_rep));
  g ~ gamma(g_prior[1], g_prior[2]);
  #include blocks/kernel_model.stan
  #include blocks/wells_model.stan
}
