// The step that does best on a quadratic model within a region where the model has proved good.
#pragma once

#include "optim/objective.h"

namespace fisherlik {

// The objective near a point, in the coordinates that are not held at a bound.
struct LocalModel {
  std::vector<Index> free;
  Vector gradient;
  Matrix information;
  // These exist if the information is positive definite.
  std::optional<Matrix> whitener;
  Vector newton_step;
  double decrement = kInfinity;  // the length of that step, in standard errors

  LocalModel(const Evaluation& here, const Box& box);

  Vector restrict(const Vector& full) const;
  Matrix restrict(const Matrix& full) const;
  // A function's gradient in units of the standard errors. It needs the whitener.
  Vector whitened(const Vector& full) const { return transpose_times(*whitener, restrict(full)); }
  Vector moved(Vector point, const Vector& step) const;
  double predicted_rise(const Vector& step) const;
};

class TrustRegion {
 public:
  struct Proposal {
    Vector step;
    bool is_newton;
  };

  explicit TrustRegion(double first_step) : radius_(first_step) {}

  // Lengths are measured against the curvature, so that no parameter's units matter.
  void recentre(const Evaluation& here, const LocalModel& model);
  Proposal propose(const LocalModel& model) const;
  // `quality` is the actual rise over the predicted one.
  void update(const LocalModel& model, const Vector& step, double quality);

 private:
  Vector scale_;
  double radius_;
};

}  // namespace fisherlik
