vector[2] rho_prior;
vector[2] eta_prior;
real onset; // a dose near where the response begins; it changes the speed, never the posterior
