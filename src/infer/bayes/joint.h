// The likelihood times the prior, for several parameters.
#pragma once

#include "infer/bayes/posterior.h"

namespace fisherlik {

using JointLogDensity = std::function<double(const Vector&)>;

// Where to begin looking for a density's mass, in coordinates that have no bounds.
struct Chart {
  std::vector<Link> links;
  Vector centre;
  Vector widths;
  std::vector<bool> logs;  // whether each coordinate is a log or a logit

  Index size() const { return centre.size(); }
  bool logged(Index j) const { return logs[j]; }
  Vector values_at(const Vector& coordinates) const;
  double log_jacobian(const Vector& coordinates) const;
  // Moves the centre to where the density is not zero, or throws.
  void find_support(const JointLogDensity& log_density);
};

// Log densities are relative to the likelihood's maximum.
class Joint {
 public:
  Joint(const Model& model, const Vector& maximum, Prior prior);

  const Model& model() const { return model_; }
  const Evaluation& maximum() const { return maximum_; }
  const Prior& prior() const { return prior_; }
  // With `for_prior`, the data do not limit the parameters' ranges.
  Chart chart(bool for_prior) const;

  double on_chart(const Chart& chart, const Vector& coordinates) const;
  // These two are densities for the model's point.
  double at_point(const Vector& point) const;
  double prior_at_point(const Vector& point, bool matters) const;
  Vector values_at_point(const Vector& point) const;

 private:
  Vector link_coordinates(const Vector& point) const;
  double log_volume(const Vector& point) const;
  double drop_at(const Vector& point) const;
  // A density for the link coordinates.
  double log_prior(const Vector& link_coordinates, bool matters) const;

  const Model& model_;
  Evaluation maximum_;
  Prior prior_;
  std::vector<Link> links_;
  Linearised at_maximum_;
  double log_volume_;
  // Jeffreys's prior is dear, and often the same as last time.
  mutable Vector last_reduced_;
  mutable double last_jeffreys_ = 0;
};

}  // namespace fisherlik
