#include "infer/averaging.h"

#include <map>

#include "base/threads.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// A fit with less weight than this could move a 95% limit by about a 500th of a standard error.
constexpr double kLeastTestedWeight = 1e-4;
// A fit's root is settled when a known limit is this near, as a share of the level's tail. The rest
// is interpolated, to a tenth of that or better. Where a profile is lost, the second will do.
constexpr double kSettledShare = 1e-6;
constexpr double kShareIfLost = 4e-3;
// A new limit is sought no further than this from a known one, in standard errors.
constexpr double kLongestStride = 1.5;
constexpr int kMostAveragingRounds = 60;
// The inverse hyperbolic sine of a distance that no data could set a limit at.
constexpr double kEndlessDistance = 200;

double normal_tail(double score) { return std::erfc(score / sqrt(2.0)) / 2; }

// Infinite if the increasing function has no root within kEndlessDistance.
double root_within_reach(const std::function<double(double)>& excess) {
  const double t =
      find_root([&](double at) { return abs(at) > kEndlessDistance ? at : excess(at); }, 0, 1, 0);
  return abs(t) > kEndlessDistance - 1 ? t * kInfinity : t;
}

// One fit's signed root of the deviance, as a function of the value, from the limits found so far.
// Only the walk to a limit is sure beside walls and corners, so no value is held and tested.
class SignedRoot {
 public:
  void add(double root, double value) { knots_.emplace(root, value); }

  double at(double value) const {
    if (std::isinf(value)) value = std::copysign(kOverflowingPlace, value);
    const auto above = std::find_if(knots_.begin(), knots_.end(),
                                    [&](const auto& knot) { return knot.second >= value; });
    if (above == knots_.end()) return beyond(knots_.rbegin(), knots_.rend(), value, kInfinity);
    if (above == knots_.begin()) return beyond(above, knots_.end(), value, -kInfinity);
    const auto below = std::prev(above);
    const double middle = below->first / 2 + above->first / 2;
    if (std::isinf(below->second)) return beyond(above, knots_.end(), value, middle);
    if (std::isinf(above->second))
      return beyond(std::make_reverse_iterator(above), knots_.rend(), value, middle);
    return on_line(*below, *above, value);
  }

  // The known root that is nearest to this one.
  double nearest(double root) const {
    const auto above = knots_.lower_bound(root);
    if (above == knots_.begin()) return above->first;
    const double below = std::prev(above)->first;
    return above == knots_.end() || root - below < above->first - root ? below : above->first;
  }

 private:
  using Knot = std::pair<double, double>;

  static double on_line(const Knot& a, const Knot& b, double value) {
    return a.first + (b.first - a.first) * (value - a.second) / (b.second - a.second);
  }

  // Outward from the last knot, along the line from the one before it, but not past `bound`.
  template <class Knots>
  static double beyond(Knots last, Knots end, double value, double bound) {
    const Knots before = std::next(last);
    if (before == end || !std::isfinite(last->second - before->second) ||
        last->second == before->second)
      return bound;
    return std::clamp(on_line(*last, *before, value), smaller(last->first, bound),
                      larger(last->first, bound));
  }

  std::map<double, double> knots_;
};

}  // namespace

void AverageOfFits::add(std::unique_ptr<FamilyModel> model, const Vector& maximum, double weight) {
  fits_.emplace_back(std::move(model), maximum, window_, weight);
}

double AverageOfFits::log_odds(double x) const {
  double below = 0;
  double above = 0;
  for (const Fitted& fit : fits_) {
    const double odds = TailOdds(fit.law, standardise(fit.law.frame, edge(x))).value_at(fit.point);
    below += fit.weight * sigmoid(odds);
    above += fit.weight * sigmoid(-odds);
  }
  return log(below) - log(above);
}

double AverageOfFits::cumulative_hazard(double x) const { return softplus(log_odds(x)); }

std::function<double(double)> AverageOfFits::values_around(double centre) const {
  const Fitted& best = fits_.front();
  const Frame& frame = best.law.frame;
  const Bulk bulk =
      best.model->family().distribution(best.model->law_at(best.point), frame)->bulk();
  const double middle = restore(frame, bulk.centre);
  const double spread = restore(frame, bulk.centre + smaller(bulk.width, 4) / 4) - middle;
  if (!std::isfinite(centre)) centre = middle;
  // Values that no fit lets be negative keep their digits near 0.
  const auto is_positive = [](const Fitted& fit) {
    return fit.law.frame.axis != Axis::linear && fit.law.frame.axis != Axis::count;
  };
  if (centre > 0 && std::all_of(fits_.begin(), fits_.end(), is_positive)) {
    const double share = smaller(spread / centre, 1);
    return [centre, share](double t) { return centre * exp(share * std::sinh(t)); };
  }
  return [centre, spread](double t) { return centre + spread * std::sinh(t); };
}

double AverageOfFits::quantile(double probability) const {
  const auto value_at = values_around(kNaN);
  const double x = value_at(
      root_within_reach([&](double t) { return log_odds(value_at(t)) - logit(probability); }));
  return rounded_ ? std::floor(x) : x;
}

double AverageOfFits::limit_of(Measure::Kind kind, double at, double goal,
                               const std::function<double(double)>& value_at) {
  struct Tested {
    std::size_t place;
    SignedRoot root;
    bool is_lost = false;
  };
  const auto scaled = [&](const Fitted& fit, double value) {
    return kind == Measure::Kind::quantile ? QuantileTarget(fit.law, at).from_user(value)
                                           : log(value);
  };
  const auto learn = [&](Tested& one, double root) {
    check_interrupt();
    Fitted& fit = fits_[one.place];
    const Measure measure(kind, fit.law.family);
    // Where the data set the ends, the deviance has two degrees of freedom.
    const double size = fit.law.family.reduction == ReductionKind::extremes
                            ? sqrt(-2 * log(2 * normal_tail(abs(root))))
                            : abs(root);
    const double limit =
        root == 0 ? measure.link(fit.law.frame).to_user(fit.law.at(fit.point, measure, at).value)
                  : measure_limit(fit.law, fit.inversion, measure, at, std::copysign(size, root));
    one.is_lost = std::isnan(limit);
    if (!one.is_lost) one.root.add(root, scaled(fit, limit));
  };
  std::vector<Tested> tested;
  double weights = 0;
  for (std::size_t k = 0; k < fits_.size(); ++k) {
    if (fits_[k].weight < kLeastTestedWeight) continue;
    weights += fits_[k].weight;
    Tested& one = tested.emplace_back(Tested{k});
    learn(one, 0);
    learn(one, goal);
  }
  const double side = goal < 0 ? -1 : 1;
  const double tail = normal_tail(abs(goal)) * weights;
  const bool whole = rounded_ && kind == Measure::Kind::quantile;
  const auto root_of = [&](const Tested& one, double value) {
    return one.root.at(scaled(fits_[one.place], whole ? edge(value) : value));
  };
  // Whether the root there is settled. If not, a limit is learnt toward it.
  const auto refine = [&](Tested& one, double value) {
    const double root = root_of(one, value);
    const double known = one.root.nearest(root);
    const double doubt =
        fits_[one.place].weight * abs(normal_tail(side * root) - normal_tail(side * known));
    if (doubt < (one.is_lost ? kShareIfLost : kSettledShare) * tail) return true;
    if (one.is_lost) lost_ = one.place;
    if (!one.is_lost) learn(one, std::clamp(root, known - kLongestStride, known + kLongestStride));
    return false;
  };
  for (int round = 0; round < kMostAveragingRounds && !lost_; ++round) {
    const double t = root_within_reach([&](double tried) {
      double sum = 0;
      for (const Tested& one : tested)
        sum += fits_[one.place].weight * normal_tail(side * root_of(one, value_at(tried)));
      return side * (tail - sum);
    });
    const double value = value_at(std::clamp(t, -kEndlessDistance, kEndlessDistance));
    bool settled = true;
    for (Tested& one : tested) {
      // A whole number is the limit only if the one before it is not.
      if (!refine(one, value) || (whole && !refine(one, value - 1))) settled = false;
    }
    if (settled) return value_at(t);
  }
  return kNaN;
}

double AverageOfFits::quantile_limit(double probability, double goal) {
  const double limit =
      limit_of(Measure::Kind::quantile, probability, goal, values_around(quantile(probability)));
  return rounded_ ? std::floor(limit) : limit;
}

double AverageOfFits::cumulative_hazard_limit(double x, double goal) {
  return limit_of(Measure::Kind::cumulative_hazard, edge(x), goal,
                  [](double t) { return exp(std::sinh(t)); });
}

}  // namespace fisherlik
