rho ~ gamma(rho_prior[1], rho_prior[2]);
eta ~ normal(eta_prior[1], eta_prior[2]);
target += log_eta; // the Jacobian of exp
