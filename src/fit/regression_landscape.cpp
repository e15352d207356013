#include "fit/regression_landscape.h"

#include "fit/regression_diagnosis.h"

namespace fisherlik {
namespace {

// A search on this many rows, and this many for each coefficient, comes near enough for three or
// four passes over all of them to finish.
constexpr std::size_t kRoughRows = 20000;
constexpr std::size_t kRoughRowsEach = 200;
// A line through a few rows is near its peak, if it has one. A bold step would leave it.
constexpr int kStepsFromFewRows = 80;
constexpr double kFirstStepFromFewRows = 0.5;
// Enough to bring the main predictor near the counts.
constexpr Effort kMainPredictorFirst{0.1, 8};
// The ladder is not cut shorter than this, which reaches tails as heavy as the Cauchy's.
constexpr std::size_t kLeastRungs = 5;
// The drop for each row beyond which a ladder's profile has not been seen to rise again.
constexpr double kHopelessDrop = 0.02;

}  // namespace

const Starts& RegressionLandscape::fitted_starts() const {
  if (!starts_) starts_.emplace(model_);
  return *starts_;
}

std::vector<Start> RegressionLandscape::starts() const {
  std::vector<Start> starts{{usual_start()}};
  for (Vector& point : fitted_starts().for_heavy_tails())
    starts.push_back({std::move(point), kStepsFromFewRows, kFirstStepFromFewRows});
  return starts;
}

std::optional<LadderPlan> RegressionLandscape::ladder() const {
  const Predictor* shape = model_.predictors().free_at(model_.family().ladder_on);
  if (shape == nullptr || !shape->lone) return std::nullopt;
  const auto stride = static_cast<double>(model_.strips().stride);
  const double rows = static_cast<double>(model_.strips().rows) / stride;
  // With so few degrees of freedom, a line through as many rows as it has columns always wins.
  std::vector<double> rungs = model_.family().ladder;
  const double most = rows / static_cast<double>(model_.predictors().main().width() + 1) / 2;
  while (shape->role == Role::reciprocal && rungs.size() > kLeastRungs && rungs.back() > most)
    rungs.pop_back();
  return LadderPlan{
      shape->first, rungs, [this](double rung) { return fitted_starts().at_rung(rung); },
      shape->role == Role::reciprocal,
      model_.response().size() / stride * larger(kHopelessDrop, kHopelessInAll / rows)};
}

Vector RegressionLandscape::made_feasible(Vector point) const {
  return fisherlik::made_feasible(model_, std::move(point));
}

// The other predictors wait for the main one, whose first residuals would send them astray.
std::vector<Solution> RegressionLandscape::climb(const Vector& start, const Effort& effort) const {
  Vector point = made_feasible(start);
  const Index width = model_.predictors().main().width();
  if (width < model_.size() && model_.family().axis() == Axis::count) {
    Boxed main_only(model_);
    for (Index k = width; k < model_.size(); ++k) main_only.confine(k, point[k], point[k]);
    point = maximise(main_only, point, kMainPredictorFirst).at.point;
  }
  return {maximise(model_, point, effort)};
}

bool RegressionLandscape::is_regular(const Solution& solution) const {
  return fisherlik::is_regular(model_, solution);
}

std::unique_ptr<Landscape> RegressionLandscape::thinned() const {
  auto few = std::make_shared<RegressionModel>(
      model_.thinned(kRoughRows + kRoughRowsEach * model_.size()));
  if (few->strips().stride == 1 && in_memory()) return nullptr;
  auto copy = std::make_unique<RegressionLandscape>(*few);
  copy->owned_ = std::move(few);
  return copy;
}

bool RegressionLandscape::has_one_peak() const {
  const std::vector<Predictor>& all = model_.predictors().all();
  const auto is_constant = [](const Predictor& other) { return other.lone || other.width() == 0; };
  return model_.family().peaks != Peaks::several && !model_.response().truncated() &&
         std::all_of(all.begin() + 1, all.end(), is_constant);
}

}  // namespace fisherlik
