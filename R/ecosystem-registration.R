# Methods for generics that only some versions of a package have. NAMESPACE cannot hold those,
# because R stops at a generic that it does not find.

register_where_known <- function(package, generic, class, method) {
  force(method)
  register <- function(...) {
    if (exists(generic, asNamespace(package), inherits = FALSE)) {
      registerS3method(generic, class, method, asNamespace(package))
    }
  }
  setHook(packageEvent(package, "onLoad"), register)
  if (isNamespaceLoaded(package)) register()
}

.onLoad <- function(libname, pkgname) {
  regression <- "fisherlik_regression"
  register_where_known("DHARMa", "getFamily", regression, family_for_dharma)
  register_where_known("DHARMa", "getPearsonResiduals", regression, pearson_residuals_for_dharma)
  register_where_known("ggeffects", "get_predictions", regression, predictions_for_ggeffects)
  register_where_known(
    "marginaleffects", "sanitize_model_specific", regression, admit_to_marginaleffects
  )
  register_where_known("insight", "find_statistic", "fisherlik_fit", function(x, ...) "z-statistic")
  register_where_known("insight", "find_transformation", regression, transformation_for_insight)
  register_where_known("insight", ".get_sigma", regression, sigma_for_insight)
  register_where_known("parameters", "degrees_of_freedom", "fisherlik_fit", freedom_for_parameters)
}
