// The core's view of a log-likelihood written in R.
#pragma once

#include "model/user_model.h"
#include "r/bridge.h"

namespace fisherlik {

using TapeHandle = Rcpp::XPtr<std::shared_ptr<Tape>>;

// From a fit, or from the part of one that exists before the search.
std::unique_ptr<UserModel> user_model_of(SEXP fit, Tracing tracing);

// What R's audit of a likelihood finds at these parameters.
std::optional<std::string> audit_in_r(SEXP likelihood, const Vector& parameters);

// A compiled family's log density or log tail, as the specification's `piece` says.
RowFunction row_function_of(SEXP specification);

}  // namespace fisherlik
