#' Random effects and smooths
#'
#' Any formula of [fit_mle.formula()] can have Normal random effects and smooth terms: the main one,
#' and those in `parameters`. They work with any family that has a regression, and with censoring,
#' truncation, frequency weights and offsets.
#'
#' | term | meaning |
#' |---|---|
#' | `(1 \| g)` | An intercept for each level of `g` |
#' | `(x \| g)` | An intercept and a slope, which are correlated. Up to 20 columns |
#' | `(x \|\| g)` | The same with no correlations. A factor's columns are independent too |
#' | `(1 \| a / b)` | `(1 \| a) + (1 \| b:a)`. Labels that are unique nest by themselves |
#' | `(1 \| a) + (1 \| b)` | Crossed factors |
#' | `ar1(time + 0 \| g)` | An effect for each time, with correlation `cor^k` at `k` steps apart |
#' | `s(x)`, `s(x, z)`, `s(x, by = g)` | A smooth, as [mgcv::s()] writes it |
#'
#' Terms on different parameters are independent. The times of `ar1()` are a factor whose levels are
#' one step apart, even if some have no rows, or whole numbers. The step is then the largest that
#' divides every gap. Like mgcv's, a smooth of several variables treats a unit of each alike.
#' Any basis will do whose penalties do not overlap.
#'
#' The terms with bars can have 100 columns in all. `ar1()` can have a million effects, or 100 for
#' each row if that is more. A smooth can have a `k` up to 2,000, and 8,000 columns over all the
#' levels of its factors.
#'
#' [coef()] has every parameter of the likelihood. After the coefficients come the spreads and
#' correlations, on their own scale: `sd_(Intercept)|g`, `cor_x.(Intercept)|g`, and on another
#' predictor `sd_size:(Intercept)|g`. A smooth has a spread such as `sd_s(x)`, where 0 means that it
#' is a straight line, and coefficients such as `s(x)Fx1` for what its penalty leaves free. Only the
#' curve has a meaning in the data's units: see [plot()][plot.fisherlik_mixed].
#'
#' @section How the effects are integrated out:
#' | model | `integration = "auto"` |
#' |---|---|
#' | `"norm"` or `"lnorm"`, complete data, effects on the mean alone | Exact |
#' | One factor with up to three effects in all, or two nested ones with one each | Quadrature |
#' | Any other | Laplace's approximation |
#'
#' Quadrature adds nodes until more would move no estimate by a millionth of its standard error, or
#' a thousandth if the family's support ends among the data. So its fit is that of the likelihood
#' itself. Each further effect in a block multiplies the time by the number of nodes.
#' `integration = "laplace"` gives the approximation that glmmTMB uses, and lme4 for canonical
#' links. A printout then estimates roughly how far the estimates are from the exact ones, in
#' standard errors. Above 1 it says only that the approximation is poor, as it often is for binary
#' responses in small groups.
#'
#' If one fit is Laplace's and another by quadrature, [anova()][anova.fisherlik_fit] and
#' `lmtest::lrtest()` compare them on Laplace's. `AIC(a, b)`, `BIC(a, b)` and [add1()] refuse them
#' if that would move a log-likelihood by over 0.05. Give both `integration = "laplace"`.
#'
#' `reml = TRUE` also integrates over the main predictor's coefficients, which takes most of the
#' bias out of the spreads. It is exact where the first row of the table is, and otherwise
#' Laplace's. It needs no random term. Such fits can be compared only if their fixed terms are the
#' same, which [anova()], `AIC(a, b)` and `BIC(a, b)` check. The default is maximum likelihood,
#' unlike [lme4::lmer()]'s.
#'
#' Under `reml`, [confint()][confint.fisherlik_fit] and [test_parameter()] still profile a
#' coefficient. They hold it in the likelihood, keep the whole model's correction for its
#' coefficients, and estimate the rest again. The cut-off is chi-squared, with no Satterthwaite or
#' Kenward-Roger degrees of freedom, so with few groups an interval is somewhat short.
#'
#' Standard errors are from the observed information of all the parameters, so those of the
#' coefficients allow for the error in the spreads, and can be a little above lme4's.
#'
#' @section Edges and refusals:
#' A spread of 0, a correlation of 1 or -1, or any other singular covariance is a `"boundary"` fit,
#' with one-sided profile intervals. A correlation is `NA` if one of its spreads is 0, and its
#' interval is from -1 to 1 if the data allow that. If the effects leave a Normal model no residual,
#' `sd:(Intercept)` is `-Inf`.
#'
#' [anova()][anova.fisherlik_fit] allows for the edge when it tests a variance.
#'
#' A fit is refused, with the cause, if a grouping factor has one level, if an effect cannot be told
#' from the residual or from another term, or if the terms separate the responses. That includes a
#' spread that rises past 30 on a log or logit scale.
#'
#' These are refused by name: the `"laplace"` family, links that end at a finite value, sources,
#' sampling weights, Firth's penalty, `limit`, a spread in `fixed`, and whatever needs independent
#' rows, such as sandwich errors, r*, leverages, posteriors and tests of fit. Crossed factors can
#' have up to 8,000 effects beside those of the largest, once nesting is allowed for.
#'
#' @section Predictions:
#' By default [predict()][predict.fisherlik_regression], [fitted()] and [residuals()] use each
#' group's likeliest effects. A confidence interval then allows for the error in those and in the
#' estimates, by a Normal approximation to the row's predictors. `re.form = NA` sets the groups'
#' effects to 0 and keeps the smooths: with a link, that is the typical group and not the mean over
#' groups. If no effect is left, the interval is by profile.
#'
#' With `allow.new.levels = TRUE` a new group has the effect 0, and intervals allow for its spread.
#' Its quantiles and tail chances are refused, since those at an effect of 0 leave that spread out.
#' A prediction interval is for a new response, in a new group for each term that `re.form` leaves
#' out. It allows for the error in the spreads by Satterthwaite's rule. With only a few groups, one
#' for a new group covers less than its level.
#'
#' [simulate()][simulate.fisherlik_fit] and [bootstrap_mle()] draw new effects for the groups, and
#' keep the fitted smooths. emmeans works on a predictor that has no smooth.
#'
#' @section Many fixed levels:
#' A fixed factor in the main formula can have up to a million levels, if it is in no interaction,
#' has treatment contrasts, and the model has no random term. With no intercept it must be the only
#' factor. The family must have a single peak, as the usual ones of `glm()` and survival analysis
#' do.
#'
#' Up to 2,000 columns the result is an ordinary regression. Beyond that the levels are absorbed:
#' [coef()] has the other parameters, [fixef()][mixed-methods] adds the levels, and both count in
#' the AIC. What needs independent rows is then refused, as is a column that is constant within
#' levels. A level whose values are all at one end needs `limit = TRUE`. It then has an infinite
#' coefficient and no interval, and the first other level is the reference.
#'
#' With few rows in each level, maximum likelihood understates a spread, and so every standard error
#' that rests on it. `reml = TRUE` corrects that, and is the default where levels are absorbed.
#' Maximum likelihood also overstates logistic coefficients, by about one part in the size of a
#' level. So absorbed levels of under 20 trials are refused: use a random effect. `reml = FALSE`
#' gives the plain maximum in both cases.
#'
#' @section On a cluster:
#' With `cluster`, whole groups are shared among the workers, and the result is the same. Every
#' grouping factor must lie within one. It pays when one evaluation takes seconds. Intervals and
#' predictions are then found in this process.
#'
#' @references Pinheiro, J. C. and Bates, D. M. (1995) Approximations to the log-likelihood function
#'   in the nonlinear mixed-effects model. *Journal of Computational and Graphical Statistics* 4,
#'   12--35.
#'
#'   Kass, R. E. and Steffey, D. (1989) Approximate Bayesian inference in conditionally independent
#'   hierarchical models. *Journal of the American Statistical Association* 84, 717--726.
#'
#'   Shun, Z. and McCullagh, P. (1995) Laplace approximation of high dimensional integrals. *Journal
#'   of the Royal Statistical Society B* 57, 749--760.
#' @examples
#' fit <- fit_mle(distance ~ age + (1 | Subject), "norm", nlme::Orthodont)
#' fit
#' anova(update(fit, . ~ age), fit)
#' predict(fit, data.frame(age = 12), re.form = NA, interval = "confidence")
#' fit_mle(uptake ~ log(conc) + (1 | Plant), "gamma", CO2)
#' @name random-effects
NULL
