// A level c ~ N(0, scale) adds c × weight to the dose means. How well it is known changes sharply
// with the weights, which would make a funnel, so it is integrated out and drawn afterwards.

/** The covariance of the dose means once the level is integrated out. */
matrix with_level(matrix covariance, vector weight, real scale) {
  vector[rows(weight)] scaled = scale * weight;
  return covariance + scaled * scaled';
}

/** A draw of the level, given the dose means' residuals and their covariance from `with_level`. */
real level_rng(vector residual, matrix covariance, vector weight, real scale) {
  vector[rows(weight)] gain = square(scale) * mdivide_left_spd(covariance, weight);
  return normal_rng(dot_product(gain, residual), scale * sqrt(1 - dot_product(gain, weight)));
}
