/** (x − x′)² for every pair of doses. */
matrix squared_distances(vector x) {
  matrix[rows(x), rows(x)] repeated = rep_matrix(x, rows(x));
  return square(repeated - repeated');
}

/** The changepoint kernel's scale at each dose: η d² logistic(g d), with d the distance past θ. */
vector logistic_envelope(vector past_theta, real eta, real g) {
  return eta * (square(past_theta) .* inv_logit(g * past_theta));
}

/** The paper's correlation, exp(−(x − x′)²/ρ²): there is no factor 2 under ρ². */
matrix smooth_correlation(data matrix squared_distance, real rho) {
  return exp(squared_distance * -inv_square(rho));
}

/** Covariance of the dose means: the curve's own, plus each dose's scatter σ about the curve. */
matrix dose_covariance(vector envelope, matrix correlation, real sigma) {
  return add_diag((envelope * envelope') .* correlation, square(sigma));
}
