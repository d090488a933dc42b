/** Columns that multiply the baseline, the level and the second step: 1 − w, w and w·v. */
matrix curve_terms(vector past_theta, real g, real gap, real g2) {
  vector[rows(past_theta)] w = inv_logit(g * past_theta);
  return append_col(append_col(1 - w, w), w .* inv_logit(g2 * (past_theta - gap)));
}

/** Covariance of the curve at the doses: the three terms, and the smooth remainder behind w. */
matrix curve_covariance(matrix terms, vector term_sd, real eta, data matrix correlation) {
  return tcrossprod(diag_post_multiply(terms, term_sd))
         + quad_form_diag(correlation, eta * terms[ : , 2]);
}

/** A well's variance at each dose, which shrinks with the signal that is left. */
vector noise_variance(data vector signal, data real least_noise, real noise, real shrink) {
  return square(least_noise + noise * (1 + shrink * (signal - 1)));
}

/** The density of a number whose logarithm is Student-t with four degrees of freedom. */
real log_student_lpdf(real value, data vector centre_and_scale) {
  return student_t_lpdf(log(value) | 4, centre_and_scale[1], centre_and_scale[2]) - log(value);
}
