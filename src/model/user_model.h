// A log-likelihood that the user wrote, differentiated by tape where it can be traced.
#pragma once

#include <memory>

#include "model/model.h"
#include "optim/differences.h"
#include "tape/comparison.h"

namespace fisherlik {

// Each takes the user's parameters. `record` is empty, or gives null, if tracing fails.
struct UserFunction {
  std::function<Vector(const Vector&)> terms;
  std::function<std::shared_ptr<Tape>(const Vector&)> record;
  std::function<std::optional<std::string>(const Vector&)> audit;
};

// A point is the parameters' link coordinates.
class UserModel : public Model {
 public:
  // `tape` may be null. If not, it has been compared with the function already.
  UserModel(UserFunction function, std::shared_ptr<Tape> tape, std::vector<std::string> names,
            std::vector<Link> links, const Vector& start);

  Evaluation at(const Vector& point) const override;
  double value_at(const Vector& point) const override;
  bool has_walls() const override { return true; }
  const Box& box() const override { return box_; }
  std::string name(Index parameter) const override { return names_[parameter]; }
  Link link(Index parameter) const override { return links_[parameter]; }
  Evaluation link_coordinate(Index parameter, const Vector& point) const override;
  Vector point_at(const Vector& link_coordinates) const override { return link_coordinates; }
  double constant() const override { return 0; }
  Matrix expected_information(const Vector& point) const override;
  double drop_to(const Evaluation& maximum, const Vector& point) const override;
  Contributions contributions(const Vector& point) const override;
  void confirm(const Vector& point, bool height_only) const override;

  // The function's own terms, confirmed, with the tape's in place of any that underflow in R.
  Vector confirmed_terms(const Vector& point) const;
  // The evaluation at a peak, with the curvature of its neighbourhood if its own is unlike that.
  // at() then gives the same there.
  Evaluation steadied(Evaluation peak) const;
  // From now on, a few of the many points about this high are confirmed too.
  void spot_check_near(double height) { fitted_height_ = height; }

  // With `losses_only`, a tape gives the Gauss-Newton matrix in place of the Hessian.
  Evaluation evaluate(const Vector& point, bool losses_only) const;
  bool has_losses() const { return tape_ && tape_->has_losses(); }
  // Whether an evaluation is so quick that thousands of them would not be noticed.
  bool cheap() const { return traced_ && tape_->slots() < 200000; }
  // Whether the last evaluation came from the tape.
  bool traced() const { return traced_; }
  // Chooses the steps for differences afresh at the next evaluation. Given the Hessian nearby, they
  // go along its principal axes, where differences keep their digits however collinear the model.
  void forget_steps(const Matrix* hessian = nullptr) const;
  bool steps_follow_axes() const { return axes_.has_value(); }

  bool kinked(Index coordinate) const override { return coordinate == kink_; }
  void set_kink(Index coordinate) { kink_ = coordinate; }

  const Vector& start() const { return start_; }
  // Those that an earlier search found.
  const std::vector<Vector>& known_peaks() const { return known_peaks_; }
  void add_known_peak(const Vector& parameters) { known_peaks_.push_back(point_of(parameters)); }

  Vector point_of(const Vector& parameters) const;
  Vector parameters_at(const Vector& point) const;
  Vector terms(const Vector& point) const;

 private:
  Vector slopes_at(const Vector& point) const;
  bool move_tape(const Vector& point) const;
  bool tape_serves(const Vector& point) const;
  std::optional<std::string> fault_of(Tape& tape, const Vector& parameters, const Vector& plain,
                                      const Tolerance& tolerance) const;
  std::optional<Matrix> curvature_around(const Evaluation& peak) const;
  Evaluation with_slopes_from_inside(Evaluation at) const;
  Evaluation by_differences(const Vector& point) const;

  UserFunction function_;
  std::vector<std::string> names_;
  std::vector<Link> links_;
  Box box_;
  Vector start_;
  std::vector<Vector> known_peaks_;
  mutable std::shared_ptr<Tape> tape_;
  mutable std::optional<Differenced> differenced_;
  mutable std::optional<Matrix> axes_;
  mutable Vector centre_;
  Index kink_ = -1;
  mutable std::optional<Evaluation> last_;
  mutable std::optional<Evaluation> steadied_;
  mutable bool traced_ = false;
  mutable double last_height_ = -kInfinity;
  double fitted_height_ = kNaN;
  mutable std::size_t visits_near_fit_ = 0;
  // Fewer visits are those of one profile, whose limit is confirmed anyway.
  mutable std::size_t next_spot_check_ = 32;
};

// A bound at which the likelihood is finite may hold the estimate, and stays a bound. One at which
// it is not is moved to infinity by a log or a logit.
Link link_between(double lower, bool lower_reachable, double upper, bool upper_reachable,
                  double start);

}  // namespace fisherlik
