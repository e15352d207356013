#include "model/user_model.h"

#include "base/refusal.h"
#include "family/frame.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A likelihood this far below another, in its log, is nothing beside it in any double.
constexpr double kNegligibleDrop = 700;
// Curves, grids and posteriors show what lies within this drop from the maximum.
constexpr double kVisibleDrop = 30;
// Spot checks thin out, to this many each time that the visits grow by a factor of e.
constexpr std::size_t kSpotChecksPerFold = 16;
// As a share of a start value. The slope is then right to its square, and the curvature to itself.
constexpr double kJustInside = 1e-6;
// In standard errors: far enough to leave a tie or a cancellation, and too near to bend a peak.
constexpr double kNeighbourStep = 3e-3;
// A smooth peak's information and its neighbours' agree better than this, which is 4 digits.
constexpr double kSameCurvature = 1e-4;
// Derivatives in a parameter above this can overflow on the way, and are then false.
constexpr double kLargestParameter = 1e305;
// Each round gains several digits, so more would only chase rounding.
constexpr int kMostNeighbourhoods = 3;

}  // namespace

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

UserModel::UserModel(UserFunction function, std::shared_ptr<Tape> tape,
                     std::vector<std::string> names, std::vector<Link> links, const Vector& start)
    : function_(std::move(function)),
      names_(std::move(names)),
      links_(std::move(links)),
      box_(static_cast<Index>(links_.size())),
      start_(point_of(start)),
      tape_(std::move(tape)) {
  for (Index j = 0; j < size(); ++j) {
    box_.lower[j] = links_[j].lowest;
    box_.upper[j] = links_[j].highest;
  }
}

Vector UserModel::point_of(const Vector& parameters) const {
  Vector point(parameters.size());
  for (Index j = 0; j < point.size(); ++j) point[j] = links_[j].from_user(parameters[j]);
  return point;
}

Vector UserModel::parameters_at(const Vector& point) const {
  Vector parameters(size());
  for (Index j = 0; j < size(); ++j) parameters[j] = links_[j].to_user(point[j]);
  return parameters;
}

Vector UserModel::slopes_at(const Vector& point) const {
  Vector slopes(size());
  for (Index j = 0; j < size(); ++j) slopes[j] = links_[j].slope(point[j]);
  return slopes;
}

bool UserModel::move_tape(const Vector& point) const {
  if (!function_.record) return false;
  const Vector parameters = parameters_at(point);
  const Vector slopes = slopes_at(point);
  if (tape_ && tape_->replay(parameters, slopes)) return true;
  // Past a wall there is nothing to record, and the old tape will serve again inside it.
  const Vector plain = function_.terms(parameters);
  std::shared_ptr<Tape> fresh = tape_ && plain.hasNaN() ? nullptr : function_.record(parameters);
  if (!fresh) return false;
  fresh->replay(parameters, slopes);
  if (fault_of(*fresh, parameters, plain, kOnTheWay)) return false;
  tape_ = std::move(fresh);
  return true;
}

// A tape gives NaN where it does not know R's value, so only R can say that a point is impossible.
bool UserModel::tape_serves(const Vector& point) const {
  if (!move_tape(point)) return false;
  const double height = tape_->total();
  if (!std::isfinite(height)) {
    const double plain = function_.terms(parameters_at(point)).sum();
    return !std::isfinite(plain) || plain < last_height_ - kNegligibleDrop;
  }
  last_height_ = height;
  if (abs(height - fitted_height_) < kVisibleDrop && ++visits_near_fit_ >= next_spot_check_) {
    next_spot_check_ += 1 + next_spot_check_ / kSpotChecksPerFold;
    confirm(point, true);
  }
  return true;
}

std::optional<std::string> UserModel::fault_of(Tape& tape, const Vector& parameters,
                                               const Vector& plain,
                                               const Tolerance& tolerance) const {
  return disagreement(tape, plain, tolerance, [&] { return function_.audit(parameters); });
}

void UserModel::confirm(const Vector& point, bool height_only) const {
  const Vector parameters = parameters_at(point);
  if (!parameters.allFinite() || !move_tape(point)) return;
  const Tolerance& tolerance = height_only ? kForHeight : kAtResult;
  if (const auto fault = fault_of(*tape_, parameters, function_.terms(parameters), tolerance))
    throw TapeMismatch(*fault);
}

Vector UserModel::confirmed_terms(const Vector& point) const {
  const Vector parameters = parameters_at(point);
  Vector plain = function_.terms(parameters);
  if (!function_.record) return plain;
  if (!move_tape(point)) throw TapeMismatch("it has no record at the answer");
  if (const auto fault = fault_of(*tape_, parameters, plain, kAtResult)) throw TapeMismatch(*fault);
  for (Index i = 0; i < plain.size(); ++i) {
    if (!std::isfinite(plain[i])) plain[i] = tape_->terms()[i];
  }
  return plain;
}

// Exact derivatives can be false at one point of a smooth function: where two branches tie, as in
// pmax(x - m, 0)^2 at m = x, or where terms cancel, as in (y^l - 1) / l near l = 0.
Evaluation UserModel::steadied(Evaluation peak) const {
  // A false curvature also sets the distance to the neighbours, so they are chosen again.
  for (int round = 0; round < kMostNeighbourhoods && traced_ && kink_ < 0; ++round) {
    const std::optional<Matrix> hessian = curvature_around(peak);
    if (!hessian) break;
    peak.hessian = *hessian;
    steadied_ = peak;
  }
  return peak;
}

// None unless it differs from the peak's own.
std::optional<Matrix> UserModel::curvature_around(const Evaluation& peak) const {
  const LocalModel local(peak, box_);
  if (!local.whitener || local.free.empty()) return std::nullopt;
  const Matrix& whitener = *local.whitener;
  // Uneven, so that it lies along no tie.
  const Vector way = Vector::LinSpaced(whitener.cols(), 1, 1 + kPi / 4).cwiseSqrt().normalized();
  const Vector step = local.moved(Vector::Zero(size()), times(whitener, way) * kNeighbourStep);
  const auto beside = [&](double steps) {
    const Vector point = peak.point + steps * step;
    return box_.contains(point) ? evaluate(point, false) : Evaluation{};
  };
  const Evaluation next = beside(1);
  if (!next.finite()) return std::nullopt;
  const Vector miss = next.gradient - peak.gradient - times(next.hessian + peak.hessian, step) / 2;
  if (local.whitened(miss).norm() < kSameCurvature * kNeighbourStep) return std::nullopt;

  const std::array others{beside(-1), beside(2), beside(-2)};
  if (!std::all_of(others.begin(), others.end(), std::mem_fn(&Evaluation::finite)))
    return std::nullopt;
  const Matrix near = (next.hessian + others[0].hessian) / 2;
  const Matrix far = (others[1].hessian + others[2].hessian) / 2;
  const auto size_of = [&](const Matrix& gap) {
    return congruent(local.restrict(gap), whitener).norm();
  };
  // Richardson's extrapolation, whose error is well within the gap that it bridges.
  const Matrix limit = near + (near - far) / 3;
  if (size_of(limit - peak.hessian) < larger(kSameCurvature, size_of(near - far)))
    return std::nullopt;
  return limit;
}

Evaluation UserModel::at(const Vector& point) const {
  if (steadied_ && steadied_->point == point) return *steadied_;
  if (!last_ || last_->point != point) last_ = with_slopes_from_inside(evaluate(point, false));
  return *last_;
}

// On a bound the function may pass through an infinity, as a size of 1 / alpha does at alpha = 0.
// The tape then shows no slope at all, though there is one.
Evaluation UserModel::with_slopes_from_inside(Evaluation at) const {
  if (!traced_ || !at.finite()) return at;
  Vector inward = Vector::Zero(size());
  for (Index j = 0; j < size(); ++j) {
    if (at.gradient[j] != 0 || at.hessian(j, j) != 0) continue;
    if (at.point[j] == box_.lower[j]) inward[j] = kJustInside;
    if (at.point[j] == box_.upper[j]) inward[j] = -kJustInside;
  }
  if (inward.isZero(0)) return at;
  const Evaluation inside = evaluate(at.point + inward, false);
  if (!inside.finite()) return at;
  at.gradient = inside.gradient - times(inside.hessian, inward);
  at.hessian = inside.hessian;
  return at;
}

Evaluation UserModel::evaluate(const Vector& point, bool losses_only) const {
  if (!(parameters_at(point).array().abs() < kLargestParameter).all()) return {point};
  traced_ = tape_serves(point);
  if (traced_) {
    Evaluation result = tape_->differentiate(losses_only);
    result.point = point;
    for (Index j = 0; j < size() && !losses_only; ++j)
      result.hessian(j, j) += result.gradient[j] * links_[j].bend(point[j]);
    result.noise += kEpsilon * (4 * abs(result.value) + 1);
    return result;
  }
  return by_differences(point);
}

void UserModel::forget_steps(const Matrix* hessian) const {
  if (differenced_) last_.reset();
  differenced_.reset();
  axes_.reset();
  // Along other axes, a step could cross a bound.
  if (hessian == nullptr || !(box_.lower.array().isInf() && box_.upper.array().isInf()).all())
    return;
  const Vector scale = hessian->diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
  if (!scale.allFinite() || !hessian->allFinite()) return;
  const Spectrum axes = spectrum(scale.asDiagonal() * *hessian * scale.asDiagonal());
  const Vector lengths = axes.values.cwiseAbs().cwiseMax(1e-8).cwiseSqrt().cwiseInverse();
  axes_ = scale.asDiagonal() * axes.vectors * lengths.asDiagonal();
}

Evaluation UserModel::by_differences(const Vector& point) const {
  const Vector here = function_.terms(parameters_at(point));
  if (!here.allFinite()) return {point, here.sum()};
  if (!differenced_) {
    centre_ = point;
    const auto total = [this](const Vector& at) {
      return function_.terms(parameters_at(axes_ ? centre_ + times(*axes_, at) : at)).sum();
    };
    if (axes_) {
      differenced_.emplace(total, box_, Vector::Zero(size()), Vector::Ones(size()), 1);
    } else {
      differenced_.emplace(total, box_, point, point.cwiseAbs().cwiseMax(1) / 4, 1);
    }
  }
  Evaluation result;
  if (axes_) {
    const Matrix back = inverse(*axes_);
    result = differenced_->at(times(back, point - centre_));
    result = {point, result.value, transpose_times(back, result.gradient),
              congruent(result.hessian, back)};
  } else {
    result = differenced_->at(point);
  }
  result.noise = 64 * kEpsilon * (here.cwiseAbs().sum() + 1);
  return result;
}

Vector UserModel::terms(const Vector& point) const {
  if (!tape_serves(point)) return function_.terms(parameters_at(point));
  return Eigen::Map<const Vector>(tape_->terms().data(), static_cast<Index>(tape_->terms().size()));
}

// A search for a wall crosses it many times, so this makes no new record.
double UserModel::value_at(const Vector& point) const {
  const Vector parameters = parameters_at(point);
  if (!parameters.allFinite()) return kNaN;
  const bool taped = tape_ && function_.record && tape_->replay(parameters, slopes_at(point)) &&
                     std::isfinite(tape_->total());
  return taped ? tape_->total() : function_.terms(parameters).sum();
}

// Derivatives would cost many times the value.
double UserModel::drop_to(const Evaluation& maximum, const Vector& point) const {
  const double drop = parameters_at(point).allFinite() ? terms(point).sum() - maximum.value : kNaN;
  return std::isfinite(drop) ? drop : -kInfinity;
}

Contributions UserModel::contributions(const Vector& point) const {
  Matrix scores;
  if (tape_serves(point)) {
    scores = tape_->scores();
  } else {
    forget_steps();
    static_cast<void>(by_differences(point));
    scores = differenced_->jacobian(
        [this](const Vector& at) { return function_.terms(parameters_at(at)); }, point);
  }
  if (scores.rows() < 2) {
    throw bad_input(
        "this needs each observation's term, and the function returns their sum.\nFit a function "
        "that returns one for each observation.");
  }
  return {terms(point), scores, Vector::Ones(scores.rows())};
}

Evaluation UserModel::link_coordinate(Index parameter, const Vector& point) const {
  return {point, point[parameter], Vector::Unit(size(), parameter), Matrix::Zero(size(), size()),
          4 * kEpsilon * abs(point[parameter])};
}

Matrix UserModel::expected_information(const Vector&) const {
  throw bad_input(
      "the expected information needs the distribution of the data, which a log-likelihood "
      "function "
      "does not give.\nUse the observed information, profile intervals, or a prior other than "
      "Jeffreys's.");
}

}  // namespace fisherlik
