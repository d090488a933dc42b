/** The changepoint kernel's scale at each dose: η d² logistic(g d), with d the distance past θ. */
vector logistic_envelope(vector past_theta, real eta, real g) {
  return eta * (square(past_theta) .* inv_logit(g * past_theta));
}

/** The paper's correlation, exp(−(x − x′)²/ρ²): unlike Stan's, it has no factor 2 under ρ². */
matrix smooth_correlation(data vector log10_conc, real rho) {
  return gp_exp_quad_cov(to_array_1d(log10_conc), 1.0, rho / sqrt2());
}

/**
 * Dose means ~ MVN(mu, K + σ²I), where K[i, j] = envelope[i] × correlation[i, j] × envelope[j].
 * Dividing by the envelope keeps it out of the matrix, which saves a fifth of the work.
 */
real changepoint_lpdf(vector dose_mean, real mu, vector envelope, matrix correlation, real sigma) {
  vector[rows(envelope)] shrink = inv(envelope + 1e-8); // the envelope can be zero below θ
  return multi_normal_lupdf((dose_mean - mu) .* shrink | zeros_vector(rows(envelope)),
                            add_diag(correlation, square(sigma * shrink)))
         + sum(log(shrink));
}
