#include "model/user_model.h"

#include "base/refusal.h"
#include "optim/newton.h"
#include "optim/rough_differences.h"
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
// Each round gains several digits, so more would only chase rounding.
constexpr int kMostNeighbourhoods = 3;
// In nanoseconds.
constexpr double kCheapTape = 1.5e6;
// A search often goes back and forth between a few ways through the branches.
constexpr std::size_t kEarlierTapes = 3;
constexpr double kCostOfRecord = 5e6;
constexpr double kRecordOverReplay = 20;
constexpr double kReplaysInFit = 20;
// Evaluations for one limit, with and without its check from scattered starts.
constexpr double kStepsOfCheckedLimit = 400;
constexpr double kStepsOfLimit = 20;
// The error in a unit-diagonal information: by tape, by differences along its axes, and by others.
constexpr double kTapeCurvature = 1e-13;
constexpr double kAxialCurvature = 1e-13;
constexpr double kPlainCurvature = 1e-7;
constexpr double kLongestDifferenceAxis = 1e6;
constexpr Index kMostForRidgesByTape = 50;
constexpr Index kMostForRidgesByDifferences = 6;
constexpr Effort kRoughClimb{1e-2, 100};
// In standard errors: a step whose differences have eight digits, if the log-likelihood is no
// larger than the second. Within the third, they are as good as new ones.
constexpr double kStepAtPeak = 0.05;
constexpr double kSizeForStep = 300;
constexpr double kReachOfDifferences = 1e-5;

}  // namespace

UserModel::UserModel(UserFunction function, std::shared_ptr<Tape> tape,
                     WrittenParameters parameters, Vector weights)
    : WrittenModel(std::move(parameters)),
      function_(std::move(function)),
      weights_(std::move(weights)),
      tape_(std::move(tape)),
      traced_(function_.record) {}

double UserModel::cost() const {
  const double of_record = kCostOfRecord + kRecordOverReplay * tape_->cost();
  return tape_->cost() + of_record * records_ / larger(replays_, kReplaysInFit);
}

bool UserModel::cheap() const { return traced_ && tape_ && cost() < kCheapTape; }

double UserModel::cost_of_limit() const {
  return !function_.record || !tape_ ? kNaN
                                     : cost() * (cheap() ? kStepsOfCheckedLimit : kStepsOfLimit);
}

double UserModel::curvature_error() const {
  return traced_ ? kTapeCurvature : axes_ ? kAxialCurvature : kPlainCurvature;
}

Index UserModel::most_for_ridges() const {
  return cheap() ? kMostForRidgesByTape : kMostForRidgesByDifferences;
}

bool UserModel::move_tape(const Vector& point, const std::optional<Wanted>& wanted) const {
  if (!function_.record) return false;
  const Vector parameters = parameters_at(point);
  ++replays_;
  if (tape_ && tape_->replay(parameters, wanted)) return true;
  for (std::shared_ptr<Tape>& earlier : earlier_) {
    if (!earlier->replay(parameters, wanted)) continue;
    std::swap(earlier, tape_);
    return true;
  }
  records_ += tape_ ? 1 : 0;
  // The old tape will serve again on its own side of a wall.
  std::shared_ptr<Tape> fresh = function_.checked_record(parameters);
  if (!fresh) return false;
  if (tape_ && tape_->cost() < kCheapTape) earlier_.insert(earlier_.begin(), tape_);
  if (earlier_.size() > kEarlierTapes) earlier_.pop_back();
  tape_ = std::move(fresh);
  return true;
}

// A tape gives NaN where it does not know R's value, so only R can say that a point is impossible.
bool UserModel::tape_serves(const Vector& point, const std::optional<Wanted>& wanted) const {
  if (!move_tape(point, wanted)) return false;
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

void UserModel::confirm(const Vector& point, bool height_only) const {
  const Vector parameters = parameters_at(point);
  if (!parameters.allFinite() || !move_tape(point)) return;
  const Tolerance& tolerance = height_only ? kForHeight : kAtResult;
  if (const auto fault =
          function_.fault_of(*tape_, parameters, function_.terms(parameters), tolerance))
    throw TapeMismatch(*fault);
}

Vector UserModel::confirmed_terms(const Vector& point) const {
  const Vector parameters = parameters_at(point);
  Vector plain = function_.terms(parameters);
  if (!function_.record) return plain;
  if (!move_tape(point)) throw TapeMismatch("it has no record at the answer");
  if (const auto fault = function_.fault_of(*tape_, parameters, plain, kAtResult))
    throw TapeMismatch(*fault);
  for (Index i = 0; i < plain.size(); ++i) {
    if (!std::isfinite(plain[i])) plain[i] = tape_->terms()[i];
  }
  return plain;
}

// Exact derivatives can be false at one point of a smooth function: where two branches tie, as in
// pmax(x - m, 0)^2 at m = x, or where terms cancel, as in (y^l - 1) / l near l = 0.
Evaluation UserModel::steadied(Evaluation peak) const {
  // A false curvature also sets the distance to the neighbours, so they are chosen again.
  for (int round = 0; round < kMostNeighbourhoods && traced_ && !has_kink(); ++round) {
    const std::optional<Matrix> hessian = curvature_around(peak);
    if (!hessian) break;
    peak.hessian = *hessian;
    steadied_ = peak;
  }
  return peak;
}

// None unless it differs from the peak's own.
std::optional<Matrix> UserModel::curvature_around(const Evaluation& peak) const {
  const LocalModel local(peak, box());
  if (!local.whitener || local.free.empty()) return std::nullopt;
  const Matrix& whitener = *local.whitener;
  // Uneven, so that it lies along no tie.
  const Vector way = Vector::LinSpaced(whitener.cols(), 1, 1 + kPi / 4).cwiseSqrt().normalized();
  const Vector step = local.moved(Vector::Zero(size()), times(whitener, way) * kNeighbourStep);
  const auto beside = [&](double steps) {
    const Vector point = peak.point + steps * step;
    return box().contains(point) ? evaluate(point, false) : Evaluation{};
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
    if (at.point[j] == box().lower[j]) inward[j] = kJustInside;
    if (at.point[j] == box().upper[j]) inward[j] = -kJustInside;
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
  const Wanted wanted{slopes_at(point), losses_only};
  traced_ = tape_serves(point, wanted);
  if (traced_) {
    Evaluation result = tape_->differentiate(wanted);
    result.point = point;
    if (!losses_only) result = with_link_bends(std::move(result), point);
    result.noise += kEpsilon * (4 * abs(result.value) + 1);
    return result;
  }
  return by_differences(point);
}

void UserModel::forget_steps(const Matrix* hessian) const {
  if (differenced_) last_.reset();
  differenced_.reset();
  known_steps_.resize(0);
  axes_.reset();
  // Along other axes, a step could cross a bound.
  if (hessian != nullptr && (box().lower.array().isInf() && box().upper.array().isInf()).all())
    axes_ = principal_axes(*hessian, kLongestDifferenceAxis);
}

std::optional<Vector> UserModel::approach(const Vector& start) const {
  if (function_.record) return std::nullopt;
  const auto total = [this](const Vector& point) {
    return function_.terms(parameters_at(point)).sum();
  };
  const Solution near = maximise(RoughDifferences(total, box()), start, kRoughClimb);
  if (!near.at.finite() || LocalModel(near.at, box()).decrement > kStepAtPeak) return std::nullopt;
  forget_steps(&near.at.hessian);
  const double step = kStepAtPeak * larger(std::pow(abs(near.at.value) / kSizeForStep, 0.25), 1);
  known_steps_ = axes_ ? Vector(Vector::Constant(size(), step))
                       : (step * near.at.hessian.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse())
                             .cwiseMin(near.at.point.cwiseAbs().cwiseMax(1) / 4);
  return near.at.point;
}

Evaluation UserModel::by_differences(const Vector& point) const {
  if (known_steps_.size() > 0 && last_ && last_->finite()) {
    const Vector step = point - last_->point;
    const Vector turn = times(last_->hessian, step);
    if (abs(turn.dot(step)) < kReachOfDifferences * kReachOfDifferences)
      return {point, last_->value + (last_->gradient + turn / 2).dot(step), last_->gradient + turn,
              last_->hessian, last_->noise};
  }
  if (!differenced_) {
    centre_ = point;
    const auto total = [this](const Vector& at) {
      const Vector terms = function_.terms(parameters_at(axes_ ? centre_ + times(*axes_, at) : at));
      if (terms.allFinite()) size_of_terms_ = terms.cwiseAbs().sum();
      return terms.sum();
    };
    const Vector origin = axes_ ? Vector::Zero(size()) : point;
    if (known_steps_.size() > 0) {
      differenced_.emplace(total, box(), known_steps_, 1);
    } else if (const double value = total(origin); std::isfinite(value)) {
      differenced_.emplace(total, box(), origin,
                           axes_ ? Vector::Ones(size()) : Vector(point.cwiseAbs().cwiseMax(1) / 4),
                           1);
    } else {
      return {point, value};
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
  result.noise = 64 * kEpsilon * (size_of_terms_ + 1);
  return result;
}

Vector UserModel::terms(const Vector& point) const {
  return tape_serves(point) ? tape_->terms() : function_.terms(parameters_at(point));
}

// A search for a wall crosses it many times, so this makes no new record.
double UserModel::value_at(const Vector& point) const {
  const Vector parameters = parameters_at(point);
  if (!parameters.allFinite()) return kNaN;
  const bool taped =
      tape_ && function_.record && tape_->replay(parameters) && std::isfinite(tape_->total());
  return taped ? tape_->total() : function_.terms(parameters).sum();
}

Contributions UserModel::contributions(const Vector& point) const {
  Matrix scores;
  if (tape_serves(point)) {
    scores = tape_->scores(slopes_at(point));
  } else {
    forget_steps(nullptr);
    static_cast<void>(by_differences(point));
    scores = differenced_->jacobian(
        [this](const Vector& at) { return function_.terms(parameters_at(at)); }, point);
  }
  if (scores.rows() < 2 && weights_.size() == 0) {
    throw bad_input(
        "this needs each observation's term, and the function returns their sum.\nFit a function "
        "that returns one for each observation.");
  }
  const Vector values = terms(point);
  if (weights_.size() == 0) return {values, scores, Vector::Ones(scores.rows())};
  Contributions each{Vector::Zero(weights_.size()), Matrix::Zero(weights_.size(), size()),
                     weights_};
  for (Index row = 0, term = 0; row < weights_.size() && term < values.size(); ++row) {
    if (weights_[row] == 0) continue;
    each.values[row] = values[term] / weights_[row];
    each.scores.row(row) = scores.row(term++) / weights_[row];
  }
  return each;
}

}  // namespace fisherlik
