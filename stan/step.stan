// The paper's model, with a weight that jumps from 0 to 1 at θ.
functions {
  #include functions/changepoint.stan
}
data {
  #include blocks/wells_data.stan
  #include blocks/kernel_data.stan
}
transformed data {
  matrix[n_doses, n_doses] squared_distance = squared_distances(log10_conc);
}
parameters {
  #include blocks/wells_parameters.stan
  #include blocks/kernel_parameters.stan
}
model {
  vector[n_doses] envelope = eta * square(fmax(log10_conc - theta, 0));
  matrix[n_doses, n_doses] correlation = smooth_correlation(squared_distance, rho);
  dose_mean ~ multi_normal(rep_vector(mu, n_doses), dose_covariance(envelope, correlation, sigma));
  controls ~ student_t(nu, mu, hypot(sigma, sigma_rep));
  #include blocks/kernel_model.stan
  #include blocks/wells_model.stan
}
