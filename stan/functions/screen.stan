// Site 1 is the baseline, and the other sites are the doses.

/** The weights w and w·v of the two steps at each site. */
matrix step_weights(vector past_theta, real g, real gap, real g2) {
  vector[rows(past_theta)] w = inv_logit(g * past_theta);
  return append_row([0, 0], append_col(w, w .* inv_logit(g2 * (past_theta - gap))));
}

/** The curve's prior mean. `steps` holds A's mean and SD, B's mean and SD, and B's slope on A. */
vector site_mean(matrix weights, data real vehicle, data vector steps) {
  return vehicle + weights * [steps[1] - vehicle, steps[3]]';
}

/** The covariance of the baseline and the two steps. A acts through w + slope · w·v. */
matrix steps_covariance(matrix weights, real baseline_sd, data vector steps) {
  return tcrossprod(append_col(baseline_sd * (1 - weights[ : , 1]),
                               weights * [[steps[2], 0], [steps[2] * steps[5], steps[4]]]));
}

/** The covariance of the smooth remainder behind w, and of the error that a dose's wells share. */
matrix remainder_covariance(matrix weights, real eta, data matrix correlation, vector shared) {
  matrix[rows(weights), rows(weights)] covariance = rep_matrix(0, rows(weights), rows(weights));
  covariance[2 : , 2 : ] = add_diag(quad_form_diag(correlation, eta * weights[2 : , 1]),
                                    shared + 1e-10);
  return covariance;
}

/** A well's variance at each dose, which shrinks with the signal that is left. */
vector noise_variance(data vector signal, data real least_noise, real noise, real shrink) {
  return square(least_noise + noise * (1 + shrink * (signal - 1)));
}

/** The density of a number whose logarithm is Student-t with four degrees of freedom. */
real log_student_lpdf(real value, data vector centre_and_scale) {
  return student_t_lpdf(log(value) | 4, centre_and_scale[1], centre_and_scale[2]) - log(value);
}

/**
 * The sites given noisy `centre`s of all but the first, by Matheron's rule: draw everything from
 * the prior, then move it by its misfit to the centres.
 */
vector sites_rng(vector mean, matrix covariance, vector centre, vector error_variance) {
  vector[rows(mean)] drawn = multi_normal_rng(mean, covariance);
  vector[rows(centre)] misfit = centre - to_vector(normal_rng(drawn[2 : ], sqrt(error_variance)));
  return drawn + covariance[ : , 2 : ]
                 * mdivide_left_spd(add_diag(covariance[2 : , 2 : ], error_variance), misfit);
}
