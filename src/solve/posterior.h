// The posterior distribution of a model's one parameter.
#pragma once

#include "likelihood/model.h"
#include "solve/density_table.h"

namespace fisherlik {

// The table is over the coordinate of `link`, on which the parameter has no singular ends.
struct Posterior {
  Link link;
  DensityTable table;
  double log_evidence = kNaN;  // none for an improper prior
};

// A log density for the parameter in the user's units, up to a constant. Empty means Jeffreys's.
using LogPrior = std::function<double(double)>;

Posterior posterior_of(const Model& model, const Vector& maximum, const LogPrior& prior);

}  // namespace fisherlik
