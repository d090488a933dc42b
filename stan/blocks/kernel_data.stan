vector[2] rho_prior;
vector[2] eta_prior;
