// A written log-likelihood with no latent variables, differentiated by tape where it can be traced.
#pragma once

#include "model/written_model.h"
#include "optim/differences.h"

namespace fisherlik {

class UserModel : public WrittenModel {
 public:
  // `tape` may be null. If not, it has been compared with the function already. With `weights`, the
  // function gives the terms that have any, times their weights.
  UserModel(UserFunction function, std::shared_ptr<Tape> tape, WrittenParameters parameters,
            Vector weights);

  Evaluation at(const Vector& point) const override;
  double value_at(const Vector& point) const override;
  Contributions contributions(const Vector& point) const override;
  void confirm(const Vector& point, bool height_only) const override;

  Vector terms(const Vector& point) const override;
  // With the tape's in place of any that underflow in R.
  Vector confirmed_terms(const Vector& point) const override;
  bool traced() const override { return traced_; }
  double curvature_error() const override;
  bool cheap() const override;
  double cost_of_limit() const override;
  Index most_for_ridges() const override;
  std::optional<Vector> approach(const Vector& start) const override;
  void forget_steps(const Matrix* hessian) const override;
  bool has_tape() const override { return static_cast<bool>(function_.record); }
  bool has_losses() const override { return tape_ && tape_->has_losses(); }
  Evaluation gauss_newton(const Vector& point) const override { return evaluate(point, true); }
  Evaluation steadied(Evaluation peak) const override;
  // From now on, a few of the many points about this high are confirmed too.
  void note_fitted_height(double height) override { fitted_height_ = height; }

 private:
  // Of an evaluation by tape, with its share of the new records so far.
  double cost() const;
  Evaluation evaluate(const Vector& point, bool losses_only) const;
  bool move_tape(const Vector& point, const std::optional<Wanted>& wanted = std::nullopt) const;
  bool tape_serves(const Vector& point, const std::optional<Wanted>& wanted = std::nullopt) const;
  std::optional<Matrix> curvature_around(const Evaluation& peak) const;
  Evaluation with_slopes_from_inside(Evaluation at) const;
  Evaluation by_differences(const Vector& point) const;

  UserFunction function_;
  Vector weights_;
  mutable std::shared_ptr<Tape> tape_;
  mutable std::vector<std::shared_ptr<Tape>> earlier_;
  mutable std::optional<Differenced> differenced_;
  mutable std::optional<Matrix> axes_;
  // For the next differences, if they need not be searched for.
  mutable Vector known_steps_;
  mutable Vector centre_;
  // The sum of the sizes of the terms in the last call for differences.
  mutable double size_of_terms_ = 0;
  mutable std::optional<Evaluation> last_;
  mutable std::optional<Evaluation> steadied_;
  mutable double replays_ = 0;
  mutable double records_ = 0;
  mutable bool traced_;
  mutable double last_height_ = -kInfinity;
  double fitted_height_ = kNaN;
  mutable std::size_t visits_near_fit_ = 0;
  // Fewer visits are those of one profile, whose limit is confirmed anyway.
  mutable std::size_t next_spot_check_ = 32;
};

}  // namespace fisherlik
