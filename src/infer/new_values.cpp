#include "infer/new_values.h"

#include <numeric>

#include "fit/errors.h"
#include "fit/runaways.h"
#include "math/roots.h"
#include "math/standard_laws.h"
#include "model/prediction.h"
#include "optim/newton.h"
#include "optim/tethered.h"

namespace fisherlik {
namespace {

// Where the estimates add less than this variance to a score, the delta method has three digits.
constexpr double kSmallVariance = 0.01;
// On creases it has no variance to go by, and this many rows for each coefficient make that small.
constexpr double kManyRowsEach = 1000;
constexpr Effort kWithNewValue{1e-7, 60};
// A root is found this near its goal. Integrated tails are too slow for digits that nobody needs.
constexpr double kNearGoal = 1e-10;
constexpr double kNearGoalIfSlow = 1e-5;
// Steps in the score start this long at most, and may double, so this many reach any value.
constexpr double kFirstScoreStep = 2;
constexpr int kMostScoreSteps = 200;
// Fewer degrees of freedom than this give a cut-off beyond any likelihood.
constexpr double kLeastFreedom = 1;

// A place on the axis, how surprising it is, and the law that suits it best.
struct Trial {
  double place;
  double root;
  double score;
  Vector point;
};

class NewValues {
 public:
  NewValues(const Predictors& rows, const Vector& trials, const Evaluation& maximum,
            const RegressionModel& model, double level)
      : rows_(rows),
        trials_(trials),
        model_(model),
        maximum_(maximum),
        errors_(model, maximum),
        runaways_(model, maximum),
        goal_(normal_quantile((1 - level) / 2, Tail::upper)) {
    const Family& family = model.family();
    // Counts cannot narrow to a point, but may have a dispersion.
    const Predictor* spread = model.predictors().free_at(
        family.spread >= 0 ? family.spread
                           : std::max(family.find(Role::reciprocal), family.find(Role::excess)));
    if (spread == nullptr) return;
    const auto spreads = static_cast<double>(spread->width());
    const double others = static_cast<double>(model.predictors().main().width()) / spreads;
    size_ = larger(model.response().effective_size() / spreads, others + kLeastFreedom);
    const double t = student_quantile((1 - level) / 2, size_ - others, Tail::upper);
    goal_ = sqrt(size_ * log1p(t * t / (size_ - others)));
  }

  double limit(std::size_t row, Tail tail) const {
    const double start = place_at(row, tail, maximum_.point, goal_);
    if (!std::isfinite(start)) return in_units(start);
    const Evaluation score = score_of(row, tail, start).at(maximum_.point);
    // In the limit the law may have moved past any value.
    if (score.finite() && !(runaways_.drift_of(score.gradient) >= 0))
      return in_units(tail == Tail::upper ? kInfinity : -kInfinity);
    const bool slight =
        model_.creased()
            ? model_.response().size() > kManyRowsEach * static_cast<double>(model_.size())
            : score.finite() && errors_.of(score.gradient).squaredNorm() < kSmallVariance;
    // A corner of the likelihood can defeat the solver.
    std::optional<double> found = slight ? std::nullopt : search(row, tail, start, true);
    if (!found) found = search(row, tail, start, false);
    return in_units(found.value_or(kNaN));
  }

 private:
  double in_units(double place) const {
    const double value = restore(rows_.frame(), place);
    return value < 0 && rows_.frame().axis != Axis::linear ? 0 : value;
  }

  RowLaw law_of(const Workspace& work, std::size_t i) const {
    Frame frame = rows_.frame();
    frame.trials = trials_[static_cast<Index>(work.first_row + i) % trials_.size()];
    return RowLaw::of_row(rows_.family(), work.coordinates(i), frame);
  }

  // It grows toward the tail.
  RowTarget score_of(std::size_t row, Tail tail, double place) const {
    return {rows_, row, [this, tail, place](const Workspace& work, std::size_t i) {
              const RowLaw law = law_of(work, i);
              const Term size = log_tail(law.distribution(), place - law.shift(), tail);
              const double score = normal_quantile_of_log(size.value, Tail::upper);
              const double slope = -exp(size.value + score * score / 2 + kLogRootTwoPi);
              return rows_.in_levels(chain(size, score, slope, slope * (1 + score * slope)),
                                     work.coordinates(i));
            }};
  }

  double place_at(std::size_t row, Tail tail, const Vector& point, double score) const {
    const double log_size = StandardNormal::log_survival(Jet<double, 1>(score)).value;
    const auto place = [&](const Workspace& work, std::size_t i) {
      const Values coordinates = work.coordinates(i);
      if (!std::isfinite(std::accumulate(coordinates.begin(), coordinates.end(), 0.0)))
        return Term(kNaN);
      const RowLaw law = law_of(work, i);
      return Term(quantile_of(law.distribution(), log_size, tail) + law.shift());
    };
    return RowTarget(rows_, row, place).value_at(point);
  }

  std::optional<Trial> trial_at(std::size_t row, Tail tail, double place, const Vector& from,
                                bool exact) const {
    const RowTarget target = score_of(row, tail, place);
    const Evaluation plain = target.at(maximum_.point);
    // The end of the support may be all that there is to it.
    if (plain.value <= 0 || (std::isinf(plain.value) && (!exact || !target.at(from).finite())))
      return Trial{place, plain.value, plain.value, maximum_.point};
    if (!exact) {
      // In this form it is exact for a Normal linear model.
      const double square = plain.value * plain.value;
      const double variance = 1 + errors_.of(plain.gradient).squaredNorm();
      const double rest = larger(variance - square / (2 * size_), 1);
      const double deviance =
          std::isinf(size_) ? square / variance : size_ * log1p(square / (size_ * rest));
      if (std::isnan(deviance)) return std::nullopt;
      return Trial{place, sqrt(deviance), plain.value, maximum_.point};
    }
    const double effect = plain.finite() ? errors_.design_effect(plain.gradient) : 1;
    const Solution best =
        maximise(Tethered(model_, {{&target, 0, effect}}, maximum_), from, kWithNewValue);
    const double deviance = 2 * (maximum_.value - best.at.value) / effect;
    if ((best.stop != Stop::converged && best.stop != Stop::flat) || !(deviance > -maximum_.noise))
      return std::nullopt;
    return Trial{place, sqrt(larger(deviance, 0)), target.value_at(best.at.point), best.at.point};
  }

  // Newton's method in the score, which keeps each step within the support, and then the bracket.
  std::optional<double> search(std::size_t row, Tail tail, double place, bool exact) const {
    const bool counts = rows_.frame().axis == Axis::count;
    const double outward = tail == Tail::upper ? 1 : -1;
    std::optional<Trial> inside;
    std::optional<Trial> outside;
    double longest = kFirstScoreStep;
    for (int step = 0; step < kMostScoreSteps && !std::isnan(place); ++step) {
      if (std::isinf(place) || (counts && place > 0x1p53)) return place * kInfinity;
      const std::optional<Trial> next =
          trial_at(row, tail, place, inside ? inside->point : maximum_.point, exact);
      if (!next) return std::nullopt;
      const double miss = goal_ - next->root;
      if (!counts && abs(miss) < (rows_.family().has_tails ? kNearGoal : kNearGoalIfSlow))
        return place;
      (miss > 0 ? inside : outside) = next;
      if (inside && outside) return within(row, tail, *inside, *outside, exact);
      const double rate = exact ? next->score / next->root : next->root / next->score;
      const double move = rate > 0 ? std::clamp(1.2 * miss / rate, -next->score / 2, longest)
                                   : std::copysign(longest, miss);
      longest *= 2;
      place = std::isfinite(next->score) ? place_at(row, tail, next->point, next->score + move)
                                         : next->place;
      const double way = miss > 0 ? outward : -outward;
      if (counts)
        place = way > 0 ? larger(place, next->place + 1) : smaller(place, next->place - 1);
      if (place == next->place) return place;
    }
    return std::nullopt;
  }

  // A count's limit is the least one that is past the goal above, or short of it below.
  std::optional<double> within(std::size_t row, Tail tail, Trial inside, Trial outside,
                               bool exact) const {
    const double sign = tail == Tail::upper ? 1 : -1;
    bool lost = false;
    const auto excess = [&](double place) {
      const std::optional<Trial> next =
          lost ? std::nullopt : trial_at(row, tail, place, inside.point, exact);
      lost = !next;
      if (lost) return 0.0;
      if (next->root < goal_) inside = *next;
      return sign * (next->root - goal_);
    };
    const Trial low = sign > 0 ? inside : outside;
    const Trial high = sign > 0 ? std::move(outside) : inside;
    double place = high.place;
    if (rows_.frame().axis == Axis::count) {
      for (double below = low.place; place - below > 1;) {
        const double middle = std::floor(below / 2 + place / 2);
        (excess(middle) < 0 ? below : place) = middle;
      }
    } else {
      const double tolerance = rows_.family().has_tails ? kNearGoal : kNearGoalIfSlow;
      const auto rounded = [&](double y) {
        const double miss = excess(y);
        return abs(miss) < tolerance ? 0 : miss;
      };
      place = narrow_root(rounded, low.place, sign * (low.root - goal_), high.place,
                          sign * (high.root - goal_), 0);
    }
    return lost ? std::nullopt : std::optional(place);
  }

  const Predictors& rows_;
  const Vector& trials_;
  const RegressionModel& model_;
  Evaluation maximum_;
  Errors errors_;
  Runaways runaways_;
  double goal_;
  double size_ = kInfinity;  // the rows that estimate each spread
};

}  // namespace

Matrix new_value_limits(const Predictors& rows, const Vector& trials, const Vector& maximum,
                        const RegressionModel& model, double level) {
  const NewValues values(rows, trials, model.curvature_at(maximum), model, level);
  Matrix limits(rows.rows(), 2);
  Progress progress("Predicting", rows.rows());
  for (Index row = 0; row < limits.rows(); ++row) {
    progress.reach(row);
    const bool bounded =
        rows.family().axis() == Axis::count && rows.family().support != Support::counts;
    const double upper = values.limit(row, Tail::upper);
    limits.row(row) << values.limit(row, Tail::lower),
        bounded && std::isinf(upper) ? trials[row % trials.size()] : upper;
  }
  return limits;
}

}  // namespace fisherlik
