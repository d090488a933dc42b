// The four-parameter logistic curve, under the paper's two levels of noise.
functions {
  #include functions/level.stan

  /** How much of its whole change the curve has made at each dose. */
  vector hill_share(vector log10_conc, real midpoint, real slope) {
    return inv_logit(log(10) * slope * (log10_conc - midpoint));
  }

  /** Covariance of the dose means about the prior mean, with the change integrated out. */
  matrix hill_covariance(vector share, real sigma, real change_sd) {
    return with_level(diag_matrix(rep_vector(square(sigma), rows(share))), share, change_sd);
  }
}
data {
  #include blocks/wells_data.stan
  vector[2] change_prior;
  vector[2] slope_prior;
  real<lower=0> midpoint_margin;
}
parameters {
  #include blocks/wells_parameters.stan
  real<lower=min(log10_conc) - midpoint_margin, upper=max(log10_conc) + midpoint_margin> midpoint;
  real<lower=0> slope;
}
model {
  vector[n_doses] share = hill_share(log10_conc, midpoint, slope);
  dose_mean ~ multi_normal(mu + change_prior[1] * share,
                           hill_covariance(share, sigma, change_prior[2]));
  controls ~ student_t(nu, mu, hypot(sigma, sigma_rep));
  slope ~ gamma(slope_prior[1], slope_prior[2]);
  #include blocks/wells_model.stan
}
generated quantities {
  real change = change_prior[1];
  {
    vector[n_doses] share = hill_share(log10_conc, midpoint, slope);
    change += level_rng(dose_mean - mu - change_prior[1] * share,
                        hill_covariance(share, sigma, change_prior[2]), share, change_prior[2]);
  }
}
