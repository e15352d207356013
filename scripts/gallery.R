# Draws the README's gallery, from the jobs in vignettes/tables-and-figures.Rmd.
source("scripts/install.R")
install_checkout(also = c(evd = "2.3", fitdistrplus = "1.1", survival = "3.2"))
library(fisherlik)
data(endosulfan, package = "fitdistrplus")

grDevices::png("man/figures/gallery.png", width = 1200, height = 880, res = 130)
graphics::par(mfrow = c(2, 2), mar = c(4.1, 4.3, 2.3, 1))

fans <- fit_mle(with(survival::genfan, survival::Surv(hours, status)), "weibull")
plot(fans, which = "probability", xlab = "hours", main = "Fans, on Weibull paper")

floods <- distribution_curve(fit_mle(evd::sask, "gev"), "return_level")
plot(floods, xlab = "return period (years)", ylab = "flow", main = "Floods")

fish <- endosulfan$ATV[endosulfan$group == "Fish"]
ranking <- rank_families(fish, c("lnorm", "llogis", "gamma", "weibull", "invweibull"))
plot(
  distribution_curve(ranking, "cdf"),
  xlab = "concentration", ylab = "share of species", main = "Sensitivity, over five families"
)

deaths <- survival::colon[survival::colon$etype == 2, ]
trial <- fit_mle(
  survival::Surv(time / 365.25, status) ~ rx, with_cure("weibull"), deaths,
  parameters = list(cure_prob = ~rx)
)
plot(distribution_curve(trial), xlab = "years", main = "Survival by treatment")
invisible(grDevices::dev.off())
