// A log-likelihood that the user wrote. A point is the parameters' link coordinates.
#pragma once

#include <memory>

#include "model/model.h"
#include "tape/comparison.h"

namespace fisherlik {

// Each takes the user's parameters, and then any latent variables. `record` is empty, or gives
// null, if tracing fails.
struct UserFunction {
  std::function<Vector(const Vector&)> terms;
  std::function<std::shared_ptr<Tape>(const Vector&)> record;
  std::function<std::optional<std::string>(const Vector&, bool at_result)> audit;

  // Why a tape that was just replayed at these inputs cannot stand for the `plain` terms.
  std::optional<std::string> fault_of(Tape& tape, const Vector& inputs, const Vector& plain,
                                      const Tolerance& tolerance) const;
  // Null past a wall, where there is nothing to record, or if the record is not to be trusted.
  std::shared_ptr<Tape> checked_record(const Vector& inputs) const;
};

struct WrittenParameters {
  std::vector<std::string> names;
  std::vector<Link> links;
  Vector start;
};

class WrittenModel : public Model {
 public:
  explicit WrittenModel(WrittenParameters parameters);

  bool has_walls() const override { return true; }
  const Box& box() const override { return box_; }
  std::string name(Index parameter) const override { return names_[parameter]; }
  Link link(Index parameter) const override { return links_[parameter]; }
  Evaluation link_coordinate(Index parameter, const Vector& point) const override;
  Vector point_at(const Vector& link_coordinates) const override { return link_coordinates; }
  double constant() const override { return 0; }
  Matrix expected_information(const Vector& point) const override;
  double drop_to(const Evaluation& maximum, const Vector& point) const override;
  bool kinked(Index coordinate) const override { return coordinate == kink_; }
  void set_kink(Index coordinate) { kink_ = coordinate; }

  // The terms of the log-likelihood. Those on which a result rests are confirmed by R.
  virtual Vector terms(const Vector& point) const = 0;
  virtual Vector confirmed_terms(const Vector& point) const = 0;
  // Whether the last evaluation's derivatives are exact. If not, they have this error in an
  // information with a unit diagonal.
  virtual bool traced() const = 0;
  virtual double curvature_error() const = 0;
  // Whether an evaluation is so quick that thousands of them would not be noticed.
  virtual bool cheap() const { return false; }
  // About how many nanoseconds a profile limit takes, if that is known.
  virtual double cost_of_limit() const = 0;
  // Up to this many parameters it can afford the forty fits that follow a ridge.
  virtual Index most_for_ridges() const = 0;

  // Where a rough and quick climb from here ends, if the model has one.
  virtual std::optional<Vector> approach(const Vector& start) const = 0;
  // Chooses the steps for differences afresh at the next evaluation. Given the Hessian nearby, they
  // go along its principal axes, where differences keep their digits however collinear the model.
  virtual void forget_steps(const Matrix* /*hessian*/) const {}
  // The evaluation with the Gauss-Newton matrix in place of the Hessian, if it has one.
  virtual bool has_tape() const { return false; }
  virtual bool has_losses() const { return false; }
  virtual Evaluation gauss_newton(const Vector& point) const { return at(point); }
  // The evaluation at a peak, with as good a curvature as can be had. at() then gives the same.
  virtual Evaluation steadied(Evaluation peak) const = 0;
  // The fit is this high.
  virtual void note_fitted_height(double /*height*/) {}

  const Vector& start() const { return start_; }
  // Empty until there is a fit. In it, finite coordinates stand in for any infinite ones.
  const Vector& fitted_point() const { return fitted_point_; }
  void set_fitted_point(Vector point) { fitted_point_ = std::move(point); }
  // Those that an earlier search found.
  const std::vector<Vector>& known_peaks() const { return known_peaks_; }
  void add_known_peak(const Vector& parameters) { known_peaks_.push_back(point_of(parameters)); }

  Vector point_of(const Vector& parameters) const;
  Vector parameters_at(const Vector& point) const;
  Vector slopes_at(const Vector& point) const;

 protected:
  // Derivatives in a parameter above this can overflow on the way, and are then false.
  static constexpr double kLargestParameter = 1e305;

  bool has_kink() const { return kink_ >= 0; }
  // Completes derivatives that were taken as if the links were straight.
  Evaluation with_link_bends(Evaluation at, const Vector& point) const;

 private:
  std::vector<std::string> names_;
  std::vector<Link> links_;
  Box box_;
  Vector start_;
  Vector fitted_point_;
  std::vector<Vector> known_peaks_;
  Index kink_ = -1;
};

// A bound at which the likelihood is finite may hold the estimate, and stays a bound. One at which
// it is not is moved to infinity by a log or a logit.
Link link_between(double lower, bool lower_reachable, double upper, bool upper_reachable,
                  double start);

}  // namespace fisherlik
