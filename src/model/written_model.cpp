#include "model/written_model.h"

#include "base/refusal.h"
#include "family/frame.h"

namespace fisherlik {

Link link_between(double lower, bool lower_reachable, double upper, bool upper_reachable,
                  double start) {
  const bool open_below = std::isfinite(lower) && !lower_reachable;
  const bool open_above = std::isfinite(upper) && !upper_reachable;
  if (open_below && open_above) return {Link::Shape::logit, lower, upper - lower};
  if (open_below || open_above) {
    const double end = open_below ? lower : upper;
    Link link{Link::Shape::log, end, std::copysign(power_of_two_near(start - end), start - end)};
    link.highest = link.from_user(open_below ? upper : lower);
    return link;
  }
  const double unit = start == 0 ? 1 : power_of_two_near(start);
  return {Link::Shape::identity, 0, unit, lower / unit, upper / unit};
}

std::optional<std::string> UserFunction::fault_of(Tape& tape, const Vector& inputs,
                                                  const Vector& plain,
                                                  const Tolerance& tolerance) const {
  return disagreement(tape, plain, tolerance,
                      [&](bool at_result) { return audit(inputs, at_result); });
}

std::shared_ptr<Tape> UserFunction::checked_record(const Vector& inputs) const {
  const Vector plain = terms(inputs);
  std::shared_ptr<Tape> fresh = plain.hasNaN() ? nullptr : record(inputs);
  return fresh && fresh->replay(inputs) && !fault_of(*fresh, inputs, plain, kOnTheWay) ? fresh
                                                                                       : nullptr;
}

WrittenModel::WrittenModel(WrittenParameters parameters)
    : names_(std::move(parameters.names)),
      links_(std::move(parameters.links)),
      box_(static_cast<Index>(links_.size())),
      start_(point_of(parameters.start)) {
  for (Index j = 0; j < start_.size(); ++j) {
    box_.lower[j] = links_[j].lowest;
    box_.upper[j] = links_[j].highest;
  }
}

Evaluation WrittenModel::with_link_bends(Evaluation at, const Vector& point) const {
  at.point = point;
  for (Index j = 0; j < at.gradient.size(); ++j)
    at.hessian(j, j) += at.gradient[j] * links_[j].bend(point[j]);
  return at;
}

Vector WrittenModel::point_of(const Vector& parameters) const {
  Vector point(parameters.size());
  for (Index j = 0; j < point.size(); ++j) point[j] = links_[j].from_user(parameters[j]);
  return point;
}

Vector WrittenModel::parameters_at(const Vector& point) const {
  Vector parameters(size());
  for (Index j = 0; j < size(); ++j) parameters[j] = links_[j].to_user(point[j]);
  return parameters;
}

Vector WrittenModel::slopes_at(const Vector& point) const {
  Vector slopes(size());
  for (Index j = 0; j < size(); ++j) slopes[j] = links_[j].slope(point[j]);
  return slopes;
}

// Derivatives would cost many times the value.
double WrittenModel::drop_to(const Evaluation& maximum, const Vector& point) const {
  const double drop = parameters_at(point).allFinite() ? terms(point).sum() - maximum.value : kNaN;
  return std::isfinite(drop) ? drop : -kInfinity;
}

Evaluation WrittenModel::link_coordinate(Index parameter, const Vector& point) const {
  return {point, point[parameter], Vector::Unit(size(), parameter), Matrix::Zero(size(), size()),
          4 * kEpsilon * abs(point[parameter])};
}

Matrix WrittenModel::expected_information(const Vector&) const {
  throw bad_input(
      "the expected information needs the distribution of the data, which a log-likelihood "
      "function "
      "does not give.\nUse the observed information, profile intervals, or a prior other than "
      "Jeffreys's.");
}

}  // namespace fisherlik
