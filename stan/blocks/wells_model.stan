mu ~ normal(mu_prior[1], mu_prior[2]);
sigma ~ inv_gamma(sigma_prior[1], sigma_prior[2]);
sigma_rep ~ inv_gamma(sigma_rep_prior[1], sigma_rep_prior[2]);
nu ~ gamma(nu_prior[1], nu_prior[2]);
response[measured] ~ student_t(nu, dose_mean[dose_index[measured]], sigma_rep);
// The t is symmetric, so one tail serves for bounds on either side.
target += student_t_lcdf(side .* (dose_mean[dose_index[bounded]] - response[bounded])
                         | nu, 0, sigma_rep);
