// The appendix's six-node model of secretory control, with theta2 and theta8 unknown.
functions {
  // u multiplies each node's production. Every node follows from x5, and dx4/dt divided by x1 is
  // convex and falling in x5, so Newton's method climbs from 0 to the one positive root, if any.
  vector steady_state(vector theta, vector u) {
    real dag_gain = u[6] * theta[9] / theta[7];
    real supply = u[2] * u[3] * u[4] * theta[2] * theta[3] * theta[4];
    real transfer = u[5] * theta[5];
    real decay = 1 / (transfer * u[1] * theta[1] * dag_gain);
    real x5 = 0;
    real x4 = 0;
    real step_size = supply > decay * (theta[6] + theta[9]);
    while (step_size > 1e-10 * (1 + x5)) {
      real rate = supply - decay * (theta[6] * (1 + x5) + theta[9]) - theta[8] * x4 / (1 + x4);
      real x4_slope = (theta[6] + theta[9] / (1 + x5)^2) / transfer;
      step_size = rate / (decay * theta[6] + theta[8] * x4_slope / (1 + x4)^2);
      x5 += step_size;
      x4 = (theta[6] * x5 + theta[9] * x5 / (1 + x5)) / transfer;
    }
    real x6 = dag_gain * x5 / (1 + x5);
    real x1 = u[1] * theta[1] * x6;
    real x2 = u[2] * theta[2] * x1;
    return [x1, x2, u[3] * theta[3] * x2, x4, x5, x6]';
  }
}
data {
  vector<lower=0>[9] constants;  // entries 2 and 8 are replaced
  int<lower=1> n_experiments;
  array[n_experiments] vector<lower=0>[6] perturbations;
  array[2] int<lower=1, upper=6> measured;
  array[n_experiments] vector[2] ratios;
  real<lower=0> noise;
  vector<lower=0>[2] prior;  // gamma shape and rate
}
transformed data {
  // Below this the unperturbed network dies out, and no ratio could have been measured.
  real least_theta2 = constants[7] * (constants[6] + constants[9]) / prod(constants[{1, 3, 4, 5, 9}]);
}
parameters {
  real<lower=least_theta2> theta2;
  real<lower=0> theta8;
}
model {
  vector[9] theta = constants;
  theta[{2, 8}] = [theta2, theta8]';
  vector[2] unperturbed = steady_state(theta, ones_vector(6))[measured];
  [theta2, theta8] ~ gamma(prior[1], prior[2]);
  for (e in 1 : n_experiments) {
    ratios[e] ~ normal(steady_state(theta, perturbations[e])[measured] ./ unperturbed, noise);
  }
}
