#' Diameters of 4,177 abalone
#'
#' Shell diameters of blacklip abalone from Tasmania. The UCI repository gives them in millimetres
#' divided by 200, and they are kept that way.
#'
#' @format A data frame with 4,177 rows and one numeric column, `diameter`.
#' @source Nash, W., Sellers, T., Talbot, S., Cawthorn, A. and Ford, W. (1994) *Abalone*. UCI
#'   Machine Learning Repository, \doi{10.24432/C55C7W}. Licensed under Creative Commons Attribution
#'   4.0 (CC BY 4.0). This is one column, unchanged, of the copy in the AppliedPredictiveModeling
#'   package.
#' @examples
#' d <- abalone$diameter
#' fit_mle(0.01 + 0.98 * (d - min(d)) / diff(range(d)), "beta")
"abalone"
