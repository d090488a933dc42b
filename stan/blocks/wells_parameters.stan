real<multiplier=mu_prior[2]> mu;
real<lower=0> sigma;
real<lower=0> sigma_rep;
real<lower=1> nu;
// Sampling in standard errors from the wells avoids a funnel as sigma_rep shrinks.
vector<offset=dose_centre, multiplier=sigma_rep * dose_spread>[n_doses] dose_mean;
