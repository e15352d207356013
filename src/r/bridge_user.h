// The core's view of a log-likelihood written in R.
#pragma once

#include "latent/latent_model.h"
#include "r/traced_values.h"

namespace fisherlik {

UserFunction function_of(SEXP likelihood, Tracing tracing);

// From a fit, or from the part of one that exists before the search.
std::unique_ptr<WrittenModel> user_model_of(SEXP fit, Tracing tracing);
std::unique_ptr<LatentModel> latent_model_of(SEXP fit, bool force_laplace);

Refusal untraced_latent(const std::string& reason);

// A compiled family's log density and log tails.
RowFunction row_function_of(SEXP specification);

}  // namespace fisherlik
