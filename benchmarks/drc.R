# Fit drc's four-parameter log-logistic to each curve: Rscript drc.R WELLS.csv FITS.csv
suppressPackageStartupMessages(library(drc))
paths <- commandArgs(trailingOnly = TRUE)
wells <- read.csv(paths[1])

fit_one <- function(curve) {
  # LL2.4 has log(ED50) as its parameter, so that its Wald interval is one on the log scale.
  fit <- try(drm(response ~ nm, data = curve, fct = LL2.4(), control = drmc(noMessage = TRUE)),
             silent = TRUE)
  if (inherits(fit, "try-error")) return(rep(NA, 9))
  errors <- tryCatch(suppressWarnings(sqrt(diag(vcov(fit)))), error = function(e) rep(NA, 4))
  c(coef(fit), errors, qt(0.975, df.residual(fit)))
}

fits <- t(sapply(split(wells, wells$curve), fit_one))
names <- c("b", "c", "d", "e")
colnames(fits) <- c(names, paste0(names, "_se"), "t")
write.csv(fits, paths[2])
