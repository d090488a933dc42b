// The appendix's three-node network, from ratios of perturbed to unperturbed steady states.
functions {
  // dx1/dt = 0 gives x1 from x2. What is left of dx2/dt falls steadily, so Newton finds its root.
  vector steady_state(vector theta, real u, vector a, vector b, real c) {
    real share = u * theta[1] / (u * theta[1] + b[1]);
    real x2 = 0;
    real step_size = 1;
    while (abs(step_size) > 1e-10) {
      real rate = a[2] + share * (a[1] - theta[2] * x2) - c * x2^2 / (1 + x2^2) - b[2] * x2;
      step_size = rate / (share * theta[2] + 2 * c * x2 / (1 + x2^2)^2 + b[2]);
      x2 += step_size;
    }
    real x1 = (a[1] - theta[2] * x2) / (u * theta[1] + b[1]);
    return [x1, x2, (a[3] - theta[2] * x1 + c * x2^2 / (1 + x2^2)) / b[3]]';
  }
}
data {
  vector[3] a;
  vector[3] b;
  real c;
  real<lower=0> u;  // the perturbed input; unperturbed, it is 1
  array[2] int<lower=1, upper=3> measured;
  vector[2] ratios;
  vector<lower=0>[2] noise;
  real<lower=0> alpha;
}
parameters {
  vector<lower=0>[2] theta;
}
model {
  vector[3] expected = steady_state(theta, u, a, b, c) ./ steady_state(theta, 1, a, b, c);
  target += -alpha * sum(sqrt(theta));
  ratios ~ normal(expected[measured], noise);
}
