// A written log-likelihood whose latent variables are integrated out.
#pragma once

#include "latent/latent_quadrature.h"
#include "marginal/marginal_model.h"

namespace fisherlik {

class LatentModel : public WrittenModel {
 public:
  // The tape has been compared with the function, at the start and these latent values.
  LatentModel(UserFunction function, std::shared_ptr<Tape> tape, WrittenParameters parameters,
              Vector latent, bool force_laplace);

  Evaluation at(const Vector& point) const override;
  double value_at(const Vector& point) const override;
  Contributions contributions(const Vector& point) const override;
  void confirm(const Vector& point, bool height_only) const override;

  Vector terms(const Vector& point) const override { return Vector::Constant(1, value_at(point)); }
  Vector confirmed_terms(const Vector& point) const override;
  bool traced() const override { return false; }
  double curvature_error() const override;
  double cost_of_limit() const override;
  Index most_for_ridges() const override;
  std::optional<Vector> approach(const Vector& start) const override;
  Evaluation steadied(Evaluation peak) const override;

  Integration integration() const { return integration_; }
  const LatentStructure& structure() const { return finder_.joint().structure(); }
  // It lasts until the model is next evaluated.
  std::optional<LatentMode> mode_at(const Vector& point, bool rough = false) const;
  // The same where there must be one.
  LatentMode mode_of_fit(const Vector& maximum) const;
  // About how many terms one evaluation by quadrature takes, if it has that.
  double quadrature_work() const { return quadrature_ ? quadrature_->work() : kInfinity; }
  // A step in a coordinate that is a small share of its standard error.
  double step_in(Index coordinate) const { return steps_[coordinate]; }

 private:
  Evaluation laplace_slope(const Vector& point, bool rough) const;
  Vector change_in_slope(const Evaluation& here, const Vector& step, bool central) const;
  Matrix hessian_at(const Evaluation& here, bool central) const;
  Evaluation with_faded_bounds(Evaluation at) const;
  Evaluation by_laplace(const Vector& point) const;
  Evaluation by_quadrature(const Vector& point, bool with_derivatives) const;

  UserFunction function_;
  mutable ModeFinder finder_;
  Integration integration_;
  // Searches for the mode begin where the last one ended, and failing that at the first.
  Vector first_latent_;
  mutable Vector latent_;
  mutable std::shared_ptr<JointDensity> separated_;
  mutable std::unique_ptr<LatentQuadrature> quadrature_;
  mutable int unsettled_ = 0;  // integrals, since the last result
  mutable Vector steps_;
  mutable Evaluation last_;
  // Where the last Hessian by differences was taken.
  mutable Evaluation differenced_;
};

}  // namespace fisherlik
