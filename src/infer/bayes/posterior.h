// The posterior distribution of one parameter.
#pragma once

#include "base/refusal.h"
#include "infer/bayes/density_table.h"
#include "model/model.h"

namespace fisherlik {

struct Prior {
  enum class Kind { flat, jeffreys, given };

  Kind kind = Kind::flat;
  // Of the parameters in the user's units, up to a constant.
  // Where it does not `matter` to the posterior, a prior that is not defined is zero.
  std::function<double(const Vector& values, bool matters)> given;

  double log_density(const Vector& values, bool matters) const {
    return kind == Kind::given ? given(values, matters) : 0;
  }
};

// The table is over the coordinate of `link`, on which the parameter has no singular ends.
struct Marginal {
  Link link;
  DensityTable table;
};

struct Posterior {
  std::vector<Marginal> marginals;
  double log_evidence = kNaN;  // none for an improper prior
};

double log_slope(const Link& link, double coordinate);
Territory territory_of(const Link& link, double centre, double width);

Refusal improper_in(const std::string& name);
Refusal prior_is_zero();

// For a model with one parameter.
Posterior posterior_of_one(const Model& model, const Vector& maximum, const Prior& prior);

}  // namespace fisherlik
