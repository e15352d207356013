#include "model/model.h"

namespace fisherlik {

double Model::drop_to(const Evaluation& maximum, const Vector& point) const {
  const Evaluation here = at(point);
  return here.finite() ? rise(maximum, here) : -kInfinity;
}

// Severini's form of Skovgaard's approximation.
CanonicalMap Model::canonical_map(const Vector& maximum) const {
  const Contributions best = contributions(maximum);
  const Matrix scores = best.weights.asDiagonal() * best.scores;
  return [this, scores, values = best.values](const Vector& point) {
    const Contributions each = contributions(point);
    return Canonical{transpose_times(scores, each.values - values),
                     scores.transpose().lazyProduct(each.scores)};
  };
}

}  // namespace fisherlik
