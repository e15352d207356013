#include "model/model.h"

namespace fisherlik {

double Model::drop_to(const Evaluation& maximum, const Vector& point) const {
  const Evaluation here = at(point);
  return here.finite() ? rise(maximum, here) : -kInfinity;
}

Linearised Model::linearised_links(const Vector& point) const {
  Linearised links{Vector(size()), Matrix(size(), size())};
  for (Index j = 0; j < size(); ++j) {
    const Evaluation coordinate = link_coordinate(j, point);
    links.coordinates[j] = coordinate.value;
    links.jacobian.row(j) = coordinate.gradient;
  }
  return links;
}

void Model::take_weights_as_sampling(const Vector& maximum) {
  const Contributions each = contributions(maximum);
  const Matrix scores = each.weights.asDiagonal() * each.scores;
  sampling_variance_ = scores.transpose().lazyProduct(scores);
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
