real<lower=0> rho;
real<lower=min(log10_conc), upper=max(log10_conc)> theta;
// The wells pin down η (onset − θ)², not η. Sampling that product straightens a curved ridge.
real<offset=-2 * log(log1p_exp(onset - theta) + 0.25)> log_eta;
