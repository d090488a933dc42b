int<lower=0, upper=n_wells> n_bounds;
array[n_bounds] int<lower=1, upper=n_wells> bounded; // the wells whose response is only a bound
vector[n_bounds] side; // 1 where the truth lies above the response, −1 where it lies below
