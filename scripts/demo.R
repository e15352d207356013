# Prints the quiz-2 and abalone fits, and writes their plots to plots/.
source("scripts/install.R")
install_checkout()
library(fisherlik)

save_plot <- function(name, drawing) {
  dir.create("plots", showWarnings = FALSE)
  path <- file.path("plots", paste0(name, ".png"))
  grDevices::png(path, width = 1000, height = 800, res = 130)
  on.exit(grDevices::dev.off())
  force(drawing)
  cat("Wrote", path, "\n")
}

quiz <- bernoulli_mle(830, 921)
print(quiz)
save_plot("quiz-2-likelihood", plot(quiz))
cat("\n")

diameter <- abalone$diameter
shells <- fit_mle(0.01 + 0.98 * (diameter - min(diameter)) / diff(range(diameter)), "beta")
print(shells)
save_plot("abalone-density", plot(shells, xlab = "rescaled diameter"))
save_plot("abalone-likelihood", plot(likelihood_grid(shells)))
