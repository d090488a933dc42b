real<lower=0> rho;
real<lower=0> eta;
real<lower=min(log10_conc), upper=max(log10_conc)> theta;
