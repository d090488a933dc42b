// Flat up to θ, smooth up to θ₂, then flat again at a level of its own.
functions {
  #include functions/changepoint.stan
  #include functions/level.stan

  /** Covariance of the dose means about the prior mean, with the plateau integrated out. */
  matrix three_part_covariance(vector envelope, vector flat, matrix correlation, real sigma,
                               real plateau_sd) {
    vector[rows(flat)] smooth = envelope .* (1 - flat);
    return with_level(add_diag((smooth * smooth') .* correlation, square(sigma)), flat, plateau_sd);
  }
}
data {
  #include blocks/wells_data.stan
  #include blocks/kernel_data.stan
  vector[2] g_prior;
  vector[2] plateau_prior;
}
parameters {
  #include blocks/wells_parameters.stan
  #include blocks/kernel_parameters.stan
  real<lower=0.1> g;
  real<lower=0, upper=1> smooth_share; // of the doses above θ
}
transformed parameters {
  real eta = exp(log_eta);
  real theta_2 = theta + smooth_share * (max(log10_conc) - theta);
}
model {
  vector[n_doses] flat = inv_logit(g * (log10_conc - theta_2));
  dose_mean ~ multi_normal(mu + plateau_prior[1] * flat,
                           three_part_covariance(logistic_envelope(log10_conc - theta, eta, g), flat,
                                                 smooth_correlation(log10_conc, rho), sigma,
                                                 plateau_prior[2]));
  controls ~ student_t(nu, mu, hypot(sigma, sigma_rep));
  g ~ gamma(g_prior[1], g_prior[2]);
  target += log(max(log10_conc) - theta); // makes (θ, θ₂) uniform over θ < θ₂
  #include blocks/kernel_model.stan
  #include blocks/wells_model.stan
}
generated quantities {
  real plateau = plateau_prior[1];
  {
    vector[n_doses] flat = inv_logit(g * (log10_conc - theta_2));
    plateau += level_rng(dose_mean - mu - plateau_prior[1] * flat,
                         three_part_covariance(logistic_envelope(log10_conc - theta, eta, g), flat,
                                               smooth_correlation(log10_conc, rho), sigma,
                                               plateau_prior[2]),
                         flat, plateau_prior[2]);
  }
}
