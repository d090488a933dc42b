// Responses and controls are divided by the SD of the treated wells. Priors are pairs of constants.
int<lower=1> n_doses;
int<lower=1> n_wells;
int<lower=0> n_controls;
vector[n_doses] log10_conc;
array[n_wells] int<lower=1, upper=n_doses> dose_index;
vector[n_wells] response;
#include blocks/bounds_data.stan
array[n_wells - n_bounds] int<lower=1, upper=n_wells> measured; // the other wells
vector[n_controls] controls;
vector[n_doses] dose_centre; // the mean of each dose's wells
vector[n_doses] dose_spread; // 1 / √(wells at the dose)
vector[2] mu_prior;
vector[2] sigma_prior;
vector[2] sigma_rep_prior;
vector[2] nu_prior;
