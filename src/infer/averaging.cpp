#include "infer/averaging.h"

#include "base/threads.h"
#include "math/rmath.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// A fit with less weight than this could move a 95% limit by about a 500th of a standard error.
constexpr double kLeastTestedWeight = 1e-4;
// A root beyond this leaves out less than 3e-7.
constexpr double kCertainRoot = 5;
// The profiler settles a root to about this.
constexpr double kRootTolerance = 1e-9;
// The inverse hyperbolic sine of a distance that no data could set a limit at.
constexpr double kEndlessDistance = 200;

// The root of the deviance with the target held at `value`, which is positive above its estimate.
double signed_root(Inversion& inversion, const Smooth& target, double value) {
  Profile& profile = inversion.profile();
  const double centre = target.value_at(profile.maximum().point);
  if (value == centre) return 0;
  const double side = value > centre ? 1 : -1;
  if (std::isinf(value) || !(abs(centre) < kCertainOdds)) return side * kInfinity;
  const Vector held = Vector::Constant(1, value);
  std::optional<Evaluation> best = profile.by_steps({&target}, held);
  if (best && profile.root_at(*best) > 0) {
    if (auto higher = profile.higher_at({&target}, held, best->value)) best = std::move(higher);
    return side * profile.root_at(*best);
  }
  // Beside a wall or a corner only the walk to a limit is sure.
  bool lost = false;
  const auto excess = [&](double root) {
    const double limit = inversion.limit(target, side * root, kEndOfLogScale);
    lost = lost || std::isnan(limit);
    return lost ? 0 : side * (limit - value);
  };
  double near = 0;
  double at_near = side * (centre - value);
  for (int far = 1; far <= static_cast<int>(kCertainRoot); ++far) {
    const double at_far = excess(far);
    if (at_far >= 0) {
      const double root = narrow_root(excess, near, at_near, far, at_far, kRootTolerance);
      return lost ? kNaN : side * root;
    }
    near = far;
    at_near = at_far;
  }
  return side * kInfinity;
}

double normal_tail(double score) { return std::erfc(score / sqrt(2.0)) / 2; }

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

// The search is on a scale that crosses the heaviest tail in a few steps.
double AverageOfFits::root_of(const std::function<double(double)>& excess, double guess) const {
  const Fitted& best = fits_.front();
  const double spread =
      best.law
          .of_whole(best.point,
                    [&](const Distribution& law, double) {
                      const Bulk bulk = law.bulk();
                      return Term(restore(best.law.frame, bulk.centre + bulk.width / 4) -
                                  restore(best.law.frame, bulk.centre));
                    })
          .value;
  const auto place = [&](double t) { return guess + spread * std::sinh(t); };
  const auto within = [&](double t) { return abs(t) > kEndlessDistance ? t : excess(place(t)); };
  const double t = find_root(within, 0, 1, rounded_ ? kRootTolerance : 0);
  if (abs(t) > kEndlessDistance - 1) return t * kInfinity;
  return rounded_ ? std::floor(place(t)) : place(t);
}

double AverageOfFits::quantile(double probability) const {
  const Fitted& best = fits_.front();
  const double guess = restore(
      best.law.frame,
      best.law
          .at(best.point, [](const Distribution& law, double) { return Term(law.bulk().centre); })
          .value);
  return root_of([&](double x) { return log_odds(x) - logit(probability); }, guess);
}

double AverageOfFits::score(double x, double probability) {
  double below = 0;
  double above = 0;
  for (std::size_t k = 0; k < fits_.size() && !lost_; ++k) {
    check_interrupt();
    Fitted& fit = fits_[k];
    if (fit.weight < kLeastTestedWeight) continue;
    const QuantileTarget quantile(fit.law, probability);
    const double root =
        has_steps(fit.law.family)
            ? -signed_root(fit.inversion, TailOdds(fit.law, standardise(fit.law.frame, edge(x))),
                           logit(probability))
        : fit.law.frame.axis == Axis::scaled && edge(x) <= 0
            ? -kInfinity
            : signed_root(fit.inversion, quantile, quantile.from_user(edge(x)));
    if (std::isnan(root)) lost_ = k;
    // Where the data set the ends, the deviance has two degrees of freedom.
    const double tail = fit.law.family.reduction == ReductionKind::extremes
                            ? exp(-root * root / 2) / 2
                            : normal_tail(abs(root));
    below += fit.weight * (root > 0 ? 1 - tail : tail);
    above += fit.weight * (root > 0 ? tail : 1 - tail);
  }
  return normal_quantile(smaller(below, above) / (below + above),
                         below < above ? Tail::lower : Tail::upper);
}

double AverageOfFits::quantile_limit(double probability, double goal) {
  const double estimate = quantile(probability);
  const auto excess = [&](double x) {
    const double miss = score(x, probability) - goal;
    return lost_ || abs(miss) < kRootTolerance ? 0 : miss;
  };
  const double limit = root_of(excess, std::isfinite(estimate) ? estimate : quantile(kEpsilon));
  return lost_ ? kNaN : limit;
}

double AverageOfFits::log_odds_limit(double x, double goal) {
  const auto excess = [&](double odds) {
    if (odds < kOddsOfDoubles.lower || odds > kOddsOfDoubles.upper) return odds;
    const double miss = -score(x, sigmoid(odds)) - goal;
    return lost_ || abs(miss) < kRootTolerance ? 0 : miss;
  };
  const double odds =
      find_root(excess, std::clamp(log_odds(x), kOddsOfDoubles.lower, kOddsOfDoubles.upper), 0.5,
                kRootTolerance);
  if (lost_) return kNaN;
  return odds < kOddsOfDoubles.lower + 1 || odds > kOddsOfDoubles.upper - 1 ? odds * kInfinity
                                                                            : odds;
}

}  // namespace fisherlik
