#include "infer/predictions.h"

#include <map>

#include "fit/errors.h"
#include "fit/runaways.h"
#include "infer/measure_limits.h"
#include "infer/singular_limits.h"

namespace fisherlik {
namespace {

// Up to this many different rows, or this many times the rows fitted, each is profiled.
constexpr std::size_t kFewPredictions = 64;
constexpr double kLittleWork = 2e5;
// A quick limit must agree with the profile's to this share of the width, for this many of the most
// doubtful rows on end, and for twice as many others.
constexpr double kAgreement = 3e-4;
constexpr std::size_t kRowsInAgreement = 8;
// Third derivatives cost the cube of this for each row. They are taken over this many errors.
constexpr Index kMostForSkewness = 60;
constexpr double kSkewnessStep = 0.05;

// The log-likelihood's third derivative along steps of one standard error.
class Skewness {
 public:
  Skewness(const Model& model, const Evaluation& maximum, const LocalModel& local) : local_(local) {
    for (Index k = 0; model.size() <= kMostForSkewness && k < local.whitener->cols(); ++k) {
      const Vector step = local.moved(Vector::Zero(model.size()), local.whitener->col(k));
      const Evaluation beside = model.at(maximum.point + kSkewnessStep * step);
      slices_.emplace_back(beside.finite()
                               ? Matrix((beside.hessian - maximum.hessian) / kSkewnessStep)
                               : maximum.hessian * kNaN);
    }
  }

  double along(const Vector& step, const Vector& gradient) const {
    const Vector shares = local_.whitened(gradient).normalized();
    double sum = 0;
    for (std::size_t k = 0; k < slices_.size(); ++k)
      sum += shares[static_cast<Index>(k)] * quadratic_form(slices_[k], step);
    return sum;
  }

 private:
  const LocalModel& local_;
  std::vector<Matrix> slices_;
};

// Limits for each of the rows that differ.
class RowLimits {
 public:
  RowLimits(const Prediction& prediction, const Vector& maximum, const Model& model,
            const RegressionModel& regression, TestKind kind, double goal)
      : prediction_(prediction),
        model_(model),
        regression_(regression),
        inversion_(model, maximum, kind),
        goal_(goal),
        runaways_(regression, inversion_.profile().maximum()) {
    // Any irrational weights tell gradients apart.
    const Vector probe = Vector::LinSpaced(model.size(), 2, 1 + kPi).cwiseSqrt();
    std::map<std::pair<double, double>, std::size_t> seen;
    const std::optional<Measure>& measure = prediction.measure();
    const Family& family = prediction.predictors().family();
    const bool no_slopes =
        measure && ((measure->kind() == Measure::Kind::quantile && family.axis() == Axis::count) ||
                    (!regression.rein() && rests_on_a_share(family, inversion_)));
    Workspace work;
    for (std::size_t row = 0; row < prediction.predictors().rows(); ++row) {
      const std::size_t i = row % kStripRows;
      if (i == 0) check_interrupt();
      if (i == 0) prediction.predictors().place(maximum, row / kStripRows, work);
      const Term term = prediction.at(work, i);
      const Vector gradient = prediction.predictors().gradient_of(term, work, i, model.size());
      if (!std::isfinite(term.value + gradient.sum()) || no_slopes) {
        if (measure && !std::isnan(term.value)) without_slope_.push_back(row);
        places_.emplace_back();
        continue;
      }
      const auto [entry, is_new] =
          seen.try_emplace({term.value, gradient.dot(probe)}, rows_.size());
      if (is_new) rows_.push_back({row});
      places_.emplace_back(entry->second);
    }
  }

  Matrix all() {
    const bool many = rows_.size() > kFewPredictions &&
                      (regression_.elsewhere() || &model_ != &regression_ ||
                       static_cast<double>(rows_.size() * regression_.strips().rows) > kLittleWork);
    if (!(many && inversion_.kind() == TestKind::ratio && !model_.creased() &&
          quick_limits_hold())) {
      Progress progress("Profiling", rows_.size());
      for (std::size_t k = 0; k < rows_.size(); ++k) {
        progress.reach(k);
        profile(rows_[k]);
      }
    }
    Matrix limits = Matrix::Constant(static_cast<Index>(places_.size()), 2, kNaN);
    for (Index row = 0; row < limits.rows(); ++row) {
      if (const auto place = places_[row])
        limits.row(row) = limits_for_user(prediction_.link(), rows_[*place].limits.lower,
                                          rows_[*place].limits.upper);
    }
    Progress progress("Profiling", without_slope_.size());
    for (std::size_t k = 0; k < without_slope_.size(); ++k) {
      progress.reach(k);
      const std::size_t row = without_slope_[k];
      const auto limit = [&](double goal) {
        return measure_limit(prediction_.law_of(row), inversion_, *prediction_.measure(),
                             prediction_.argument(row), goal);
      };
      limits.row(static_cast<Index>(row)) << limit(-goal_), limit(goal_);
    }
    return limits;
  }

 private:
  struct Row {
    std::size_t index;
    Interval limits{kNaN, kNaN};
    double error = 0;
    double skewness = 0;
    std::optional<bool> agreed;  // once it has been profiled
  };

  // Among many rows, the long shots of a profile's checks would take minutes.
  RowTarget target_of(const Row& row) const {
    const bool slow = rows_.size() > kFewPredictions || prediction_.is_slow();
    return prediction_.target(row.index, slow ? Smooth::Slow::derivatives : Smooth::Slow::nothing);
  }

  // Whether the limits that the row had were right.
  bool profile(Row& row) {
    if (row.agreed) return *row.agreed;
    const RowTarget target = target_of(row);
    const Evaluation centre = target.at(inversion_.profile().maximum().point);
    const double drift = runaways_.drift_of(centre.gradient);
    const bool plain = prediction_.link().shape == Link::Shape::identity;
    std::optional<BothSides> sides;
    if (const std::optional<Measure>& measure = prediction_.measure())
      sides.emplace(prediction_.law_of(row.index), inversion_.profile(), *measure,
                    prediction_.argument(row.index), goal_);
    const auto limit = [&](double way) {
      if (!(drift * way <= 0)) return way * kInfinity;
      return inversion_.limit(target, way * goal_,
                              plain ? kEndOfPlainScale : kEndOfLogScale + abs(centre.value));
    };
    const Interval quick = std::exchange(row.limits, {limit(-1), limit(1)});
    const double slack = kAgreement * (quick.upper - quick.lower);
    row.agreed = abs(quick.lower - row.limits.lower) <= slack &&
                 abs(quick.upper - row.limits.upper) <= slack;
    return *row.agreed;
  }

  // Each limit is taken where a cubic log-likelihood reaches the cut-off, along the Wald direction.
  bool quick_limits_hold() {
    const Evaluation& maximum = inversion_.profile().maximum();
    const Errors errors(model_, maximum);
    if (!errors.local().whitener) return false;
    const Skewness skewness(model_, maximum, errors.local());
    Progress progress("Predicting", rows_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      progress.reach(k);
      Row& row = rows_[k];
      const RowTarget target = target_of(row);
      const Evaluation centre = target.at(maximum.point);
      const Vector step = errors.step_for(centre.gradient);
      const double goal = goal_ * sqrt(errors.design_effect(centre.gradient));
      row.error = centre.gradient.dot(step);
      row.skewness = skewness.along(step, centre.gradient);
      const double shift = row.skewness * goal * goal / 6;
      const double bend = quadratic_form(centre.hessian, step) * goal * goal / 2;
      const double middle = centre.value + row.error * shift + bend;
      row.limits = {middle - goal * row.error, middle + goal * row.error};
      if (!std::isfinite(middle)) return false;
    }
    profile_worst([](const Row& row) { return row.error; });
    profile_worst([](const Row& row) { return abs(row.skewness); });
    for (std::size_t k = 0; k < rows_.size(); k += rows_.size() / (2 * kRowsInAgreement)) {
      if (!rows_[k].agreed && !profile(rows_[k])) return false;
    }
    return true;
  }

  void profile_worst(double (*doubt)(const Row&)) {
    std::vector<Row*> order;
    order.reserve(rows_.size());
    for (Row& row : rows_) order.push_back(&row);
    std::stable_sort(order.begin(), order.end(),
                     [&](const Row* a, const Row* b) { return doubt(*a) > doubt(*b); });
    Progress progress("Profiling", order.size());
    for (std::size_t k = 0, agreed = 0; k < order.size() && agreed < kRowsInAgreement; ++k) {
      progress.reach(k);
      agreed = profile(*order[k]) ? agreed + 1 : 0;
    }
  }

  const Prediction& prediction_;
  const Model& model_;
  const RegressionModel& regression_;
  Inversion inversion_;
  double goal_;
  Runaways runaways_;
  std::vector<Row> rows_;
  std::vector<std::optional<std::size_t>> places_;  // of each row among those
  std::vector<std::size_t> without_slope_;          // rows on a step, on an atom or past an end
};

}  // namespace

Eigen::RowVector2d limits_for_user(const Link& link, double lower, double upper) {
  const auto shown = [&](double x) {
    return link.to_user(std::clamp(x, link.lowest, link.highest));
  };
  return {shown(link.increasing() ? lower : upper), shown(link.increasing() ? upper : lower)};
}

Matrix wald_predictions(const Prediction& prediction, const Vector& maximum,
                        const RegressionModel* model, double goal) {
  const Predictors& predictors = prediction.predictors();
  const Link& link = prediction.link();
  std::optional<Errors> errors;
  std::optional<Runaways> runaways;
  if (model != nullptr) {
    const Evaluation peak = model->curvature_at(maximum);
    errors.emplace(*model, peak);
    runaways.emplace(*model, peak);
  }
  Matrix results =
      Matrix::Constant(static_cast<Index>(predictors.rows()), std::isnan(goal) ? 1 : 4, kNaN);
  Eigen::Array<bool, Eigen::Dynamic, 1> runs_away =
      Eigen::Array<bool, Eigen::Dynamic, 1>::Constant(results.rows(), false);
  const Strips strips{predictors.rows()};
  Progress progress("Predicting", strips.count());
  Workspace work;
  for (std::size_t strip = 0; strip < strips.count(); ++strip) {
    progress.reach(strip);
    predictors.place(maximum, strip, work);
    for_each_block(work.rows.size, prediction.is_slow() ? 2 : kStripRows + 1, [&](std::size_t i) {
      const auto row = static_cast<Index>(work.first_row + i);
      const Term term = prediction.at(work, i);
      results(row, 0) = link.to_user(term.value);
      if (runaways && term.value == kInfinity) {
        const Term share = Term::variable(0, predictors.family().size() - 1);
        const double mean = prediction.without_cure(work, i);
        if (mean > 0 && runaways->drift_of(predictors.gradient_of(share, work, i)) < 0)
          results(row, 0) = mean;
      }
      if (!errors || !std::isfinite(term.value)) return;
      const Vector gradient = predictors.gradient_of(term, work, i);
      runs_away[row] = runaways->drift_of(gradient) != 0;
      if (!runs_away[row] && !std::isnan(goal)) {
        const double error = errors->of(gradient).norm();
        results.row(row).tail(3) << error * abs(link.slope(term.value)),
            limits_for_user(link, term.value - goal * error, term.value + goal * error);
      }
    });
  }
  const auto tries = static_cast<double>(runs_away.count());
  for (Index row = 0; runaways && row < results.rows(); ++row) {
    if (runs_away[row])
      results(row, 0) =
          link.to_user(runaways->checked_drift_of(prediction.target(row), tries) * kInfinity);
  }
  return results;
}

Matrix profile_predictions(const Prediction& prediction, const Vector& maximum, const Model& model,
                           const RegressionModel& regression, TestKind kind, double goal) {
  return RowLimits(prediction, maximum, model, regression, kind, goal).all();
}

}  // namespace fisherlik
