// The paper's model, with a weight that jumps from 0 to 1 at θ.
functions {
  #include functions/changepoint.stan
}
data {
  #include blocks/wells_data.stan
  #include blocks/kernel_data.stan
}
parameters {
  #include blocks/wells_parameters.stan
  #include blocks/kernel_parameters.stan
}
transformed parameters {
  real eta = exp(log_eta);
}
model {
  vector[n_doses] envelope = eta * square(fmax(log10_conc - theta, 0));
  matrix[n_doses, n_doses] correlation = smooth_correlation(log10_conc, rho);
  dose_mean ~ changepoint(mu, envelope, correlation, sigma);
  controls ~ student_t(nu, mu, hypot(sigma, sigma_rep));
  #include blocks/kernel_model.stan
  #include blocks/wells_model.stan
}
