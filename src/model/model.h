// A likelihood together with the parameters in which the user reads it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "family/link.h"
#include "optim/objective.h"

namespace fisherlik {

// What each observation adds to the log-likelihood, before its weight, up to a constant.
struct Contributions {
  Vector values;
  Matrix scores;  // a row for each observation, and a column for each coordinate of the point
  Vector weights;
};

// The parameter of the exponential family that best stands in for a model near its maximum.
struct Canonical {
  Vector value;
  Matrix jacobian;  // in the point
};

using CanonicalMap = std::function<Canonical(const Vector& point)>;

struct Linearised {
  Vector coordinates;
  Matrix jacobian;
};

// A point is in whatever coordinates suit the solver. Each parameter is a link applied to a smooth
// function of the point, its "link coordinate".
class Model : public Objective {
 public:
  Index size() const { return box().lower.size(); }

  virtual std::string name(Index parameter) const = 0;
  virtual Link link(Index parameter) const = 0;
  virtual Evaluation link_coordinate(Index parameter, const Vector& point) const = 0;
  Linearised linearised_links(const Vector& point) const;
  virtual Vector point_at(const Vector& link_coordinates) const = 0;

  // What the objective leaves out of the log-likelihood, because no parameter affects it.
  virtual double constant() const = 0;
  // The objective at a point less its maximum, or -Inf outside its domain.
  virtual double drop_to(const Evaluation& maximum, const Vector& point) const;
  // The objective's evaluation `at` a point, without any rein.
  virtual Evaluation unreined(const Evaluation& at) const { return at; }
  // The evaluation whose Hessian is minus the observed information.
  virtual Evaluation curvature_at(const Vector& point) const { return at(point); }
  virtual Matrix expected_information(const Vector& point) const = 0;

  virtual Contributions contributions(const Vector& point) const = 0;

  // By default, from the sample covariances of the observations' scores and terms.
  virtual CanonicalMap canonical_map(const Vector& maximum) const;

  // Whether each link coordinate is linear in the point.
  virtual bool has_linear_links() const { return true; }
  // Sets to zero the link coordinates on which the expected information depends in a known way, and
  // returns what that takes from half its log determinant.
  virtual double drop_equivariant(Vector&) const { return 0; }

  // Parameters that make this one meaningless at the lower end of their range, as a spread of 0
  // does a correlation.
  virtual std::vector<Index> voided_by(Index /*parameter*/) const { return {}; }

  // Whether at() may be called from several threads at once.
  virtual bool thread_safe() const { return false; }

  // From now on each row is one unit of a sample, and its weight says how many it stands for.
  void take_weights_as_sampling(const Vector& maximum);
  // The variance of the score under such weights.
  const std::optional<Matrix>& sampling_variance() const { return sampling_variance_; }

 private:
  std::optional<Matrix> sampling_variance_;
};

class LinkCoordinate : public Smooth {
 public:
  LinkCoordinate(const Model& model, Index parameter) : model_(model), parameter_(parameter) {}
  Evaluation at(const Vector& point) const override {
    return model_.link_coordinate(parameter_, point);
  }
  std::optional<Vector> changed_alone(const Vector& point, double value) const override {
    return model_.point_at(Vector::NullaryExpr(model_.size(), [&](Index k) {
      return k == parameter_ ? value : model_.link_coordinate(k, point).value;
    }));
  }

 private:
  const Model& model_;
  Index parameter_;
};

}  // namespace fisherlik
