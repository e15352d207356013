#include "fit/regression_landscape.h"

#include "fit/combs.h"
#include "fit/cusps.h"
#include "fit/diagnosis.h"
#include "fit/shapes.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A search on this many rows, and this many for each coefficient, comes near enough for three or
// four passes over all of them to finish.
constexpr std::size_t kRoughRows = 20000;
constexpr std::size_t kRoughRowsEach = 200;
// A ladder takes hundreds of steps, so it is first tried on fewer still.
constexpr std::size_t kLadderRows = 3000;
// A line through a few rows is near its peak, if it has one. A bold step would leave it.
constexpr int kStepsFromFewRows = 80;
constexpr double kFirstStepFromFewRows = 0.5;
// A mixture's peak is reached in fewer, and its spikes never are.
constexpr int kStepsFromOtherLaws = 150;
// Enough to bring the main predictor near the counts.
constexpr Effort kMainPredictorFirst{0.1, 8};
// Up to this many rows for each coefficient, this many of a predictor's slopes are each tried at
// this many of its logs for a standard deviation of the column, either way.
constexpr std::size_t kFewRowsEach = 8;
constexpr Index kMostTilted = 5;
constexpr double kTilt = 2;
// With more coefficients than this, a search could not try even one vertex's neighbours.
constexpr Index kMostForLattice = 30;
constexpr Index kMostForRidges = 10;
// How far inside its window a cusp is, in spreads.
constexpr double kAtWindow = -1e-6;
constexpr double kWellInsideWindow = 0.5;
// The ladder is not cut shorter than this, which reaches tails as heavy as the Cauchy's.
constexpr std::size_t kLeastRungs = 5;
// The drop for each row beyond which a ladder's profile has not been seen to rise again.
constexpr double kHopelessDrop = 0.02;
// Within these, a log spread and an origin in the response's units are far from any rounding.
constexpr double kOrdinarySpread = 3;
constexpr double kOrdinaryOrigin = 1e12;
// A row that is within this share of its spread lies on the line.
constexpr double kOnTheLine = 0.1;
// A spread this far below the response's own, and still too wide for its rows, is collapsing.
constexpr double kCollapsing = 1e-5;

// Whether some rows' spread is down to rounding, or else is below `narrow` and still too wide for
// them: the main predictor passes through those rows.
bool has_collapsed(const RegressionModel& model, const Vector& point, double narrow) {
  const Predictor* spread = model.predictors().free_at(model.family().spread);
  if (spread == nullptr) return false;
  const Frame& frame = model.predictors().frame();
  const double origin_size = frame.axis == Axis::linear ? abs(frame.origin / frame.unit) : 1;
  bool some_narrow = false;
  bool all_exact = true;
  bool at_rounding = false;
  // A spread that is the same for all shows in a few rows.
  model.for_each_row(
      spread->lone ? model.strips().thinned_to(kStripRows) : model.strips(), point,
      [&](const Workspace& work, std::size_t i) {
        if (abs(work.rows.coordinates[spread->place][i]) < kOrdinarySpread &&
            origin_size < kOrdinaryOrigin)
          return;
        const Event event = model.response().data().event(work.first_row + i);
        const RowLaw law = model.response().law_of(model.predictors(), work, i);
        const Bulk bulk = law.distribution().bulk();
        const double size = abs(bulk.centre + law.shift()) + origin_size + work.level_sizes[0];
        at_rounding = at_rounding || bulk.width < 2 * kEpsilon * larger(size, 1);
        if (!(bulk.width < narrow) || !event.exact()) return;
        const double miss = abs(law.place_of(event.lower) - bulk.centre) / bulk.width;
        some_narrow = some_narrow || miss < kOnTheLine;
        all_exact = all_exact && (miss < kOnTheLine || model.family().peaks_at_clusters);
      });
  return at_rounding || (some_narrow && all_exact);
}

// The log-likelihood is concave, so without separation it has a peak.
bool has_proven_peak(const RegressionModel& model) {
  return model.family().peaks == Peaks::concave && !model.response().truncated();
}

bool rests_on_handful(const RegressionModel& model, const Vector& point) {
  const Predictors& predictors = model.predictors();
  const Predictor* shape = predictors.free_at(model.family().ladder_on);
  return shape != nullptr && shape->lone && !model.elsewhere() &&
         predictors.free_at(model.family().spread) != nullptr &&
         is_a_handful(model.family().share_of_rows(point[shape->first]), model.response().size(),
                      predictors.main().width());
}

CoordinateRange range_at(const RegressionModel& model, const Vector& point) {
  return [&model, &point](int place) { return model.range_of(point, place); };
}

Values mean_row(const RegressionModel& model, const Vector& point) {
  Values mean(model.family().size());
  double rows = 0;
  model.for_each_row(model.strips().thinned_to(Landscape::kFewRows), point,
                     [&](const Workspace& work, std::size_t i) {
                       rows += model.response().weight(work.first_row + i);
                       for (int j = 0; j < model.family().size(); ++j)
                         mean[j] += (work.rows.coordinates[j][i] - mean[j]) *
                                    model.response().weight(work.first_row + i) / rows;
                     });
  return mean;
}

// Each component with its mean weight and its least width, among a few rows.
std::optional<Diagnosis> in_mixture_corner(const RegressionModel& model, const Evaluation& at,
                                           bool failed) {
  const Family& family = model.family();
  if (family.components == 1) return std::nullopt;
  const Frame& frame = model.predictors().frame();
  std::vector<Component> components = family.components_of(mean_row(model, at.point), frame);
  Values weights(components.size());
  double rows = 0;
  model.for_each_row(
      model.strips().thinned_to(kStripRows), at.point, [&](const Workspace& work, std::size_t i) {
        const std::vector<Component> own = family.components_of(work.coordinates(i), frame);
        ++rows;
        for (std::size_t k = 0; k < own.size(); ++k) {
          weights[k] += own[k].weight;
          if (own[k].spread >= 0)
            components[k].bulk.width = smaller(components[k].bulk.width, own[k].bulk.width);
        }
      });
  for (std::size_t k = 0; k < components.size(); ++k) components[k].weight = weights[k] / rows;
  return component_corner(family, model.predictors().known(), components, model.response().size(),
                          model.predictors().main().width(), failed, at);
}

}  // namespace

const Starts& RegressionLandscape::fitted_starts() const {
  if (!starts_) starts_.emplace(model_);
  return *starts_;
}

std::vector<Start> RegressionLandscape::starts() const {
  std::vector<Start> starts{{usual_start()}};
  for (Vector& point : fitted_starts().for_heavy_tails())
    starts.push_back({std::move(point), kStepsFromFewRows, kFirstStepFromFewRows});
  for (Vector& point : fitted_starts().of_family())
    starts.push_back({std::move(point), kStepsFromOtherLaws});
  const bool few = model_.strips().rows <= kFewRowsEach * static_cast<std::size_t>(model_.size());
  if (!few || !in_memory() || has_plain_shape() || model_.family().components > 1) return starts;
  // With few rows, a spread or shape that varies can have a peak for each way that it leans.
  const std::vector<Predictor>& all = model_.predictors().all();
  for (std::size_t k = 1; k < all.size(); ++k) add_tilted(all[k], starts);
  return starts;
}

std::vector<Start> RegressionLandscape::starts_beside(const Evaluation& peak) const {
  return is_sparse() ? scattered_starts(peak) : std::vector<Start>();
}

// A median regression is linear between its rows. Less the log of the chance that a row is seen,
// it is convex there. Other laws may tend to a limit past either end of a window, so a line that is
// so steep as to be a step can fit as well as any.
std::optional<Creases> RegressionLandscape::lattice(const Evaluation& peak) const {
  const Index width = model_.predictors().main().width();
  if (!has_truncated_cusp() && width > 1 && width <= kMostForRidges && is_small() &&
      model_.family().components == 1 && has_closed_windows(model_))
    return cusps_of(model_);
  if (!has_truncated_cusp() || !in_memory() || width == 0 || width > kMostForLattice)
    return std::nullopt;
  // Among many rows the cusps make a smooth peak, except near the ends of the window.
  if (!is_small() && peak.finite() && is_settled_within(model_, peak.point, kWellInsideWindow))
    return std::nullopt;
  return cusps_of(model_);
}

void RegressionLandscape::add_tilted(const Predictor& predictor, std::vector<Start>& starts) const {
  const Index end = predictor.first + std::min(predictor.width(), kMostTilted);
  for (Index k = predictor.first + (predictor.formula.intercept ? 1 : 0); k < end; ++k) {
    for (const double tilt : {-kTilt, kTilt}) {
      Boxed tilted(model_);
      Vector point = usual_start();
      point[k] += tilt;
      tilted.confine(k, point[k], point[k]);
      starts.push_back({maximise(tilted, made_feasible(point), kMainPredictorFirst).at.point,
                        kStepsFromFewRows});
    }
  }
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
  return with_ends(
      {shape->first, rungs, [this](double rung) { return fitted_starts().at_rung(rung); },
       shape->role == Role::reciprocal,
       model_.response().size() / stride * larger(kHopelessDrop, kHopelessInAll / rows)},
      model_.family());
}

std::optional<Comb> RegressionLandscape::comb() const {
  const Predictors& predictors = model_.predictors();
  const Predictor* spacing = predictors.free_at(model_.family().spread);
  const Predictor* power = predictors.free_at(model_.family().find(Role::power));
  if (spacing == nullptr) return std::nullopt;
  return comb_of(model_.family(), predictors.known(), rows(), spacing->first,
                 power != nullptr && power->formula.intercept ? power->first : -1,
                 spacing->lone ? nullptr : &spacing->columns);
}

Vector RegressionLandscape::made_feasible(Vector point) const {
  return fisherlik::made_feasible(model_, std::move(point));
}

// The other predictors wait for the main one, whose first residuals would send them astray.
std::vector<Solution> RegressionLandscape::climb(const Vector& start, const Effort& effort) const {
  Vector point = made_feasible(start);
  const Index width = model_.predictors().main().width();
  if (width < model_.size() && model_.family().axis() == Axis::count &&
      model_.family().starts_from_line) {
    Boxed main_only(model_);
    for (Index k = width; k < model_.size(); ++k) main_only.confine(k, point[k], point[k]);
    const Vector nearer = maximise(main_only, point, kMainPredictorFirst).at.point;
    if (!model_.response().truncated()) return {maximise(model_, nearer, effort)};
    // With the zeros unseen, a dispersion that is held can send the means toward 0.
    Boxed others_only(model_);
    for (Index k = 0; k < width; ++k) others_only.confine(k, point[k], point[k]);
    const Vector spread_out = maximise(others_only, point, kMainPredictorFirst).at.point;
    return {maximise(model_, nearer, effort), maximise(model_, spread_out, effort)};
  }
  return {maximise(model_, point, effort)};
}

bool RegressionLandscape::is_degenerate(const Evaluation& at) const {
  return is_at_end_of_search(model_.family(), model_.predictors().known(),
                             range_at(model_, at.point)) ||
         in_mixture_corner(model_, at, false) || rests_on_handful(model_, at.point) ||
         has_collapsed(model_, at.point, 0);
}

bool RegressionLandscape::is_regular(const Solution& solution, const Matrix* to_orthonormal) const {
  if (solution.stop != Stop::converged) return false;
  const Evaluation& at = solution.at;
  if (has_proven_peak(model_)) return true;
  if (is_degenerate(at)) return false;
  if (model_.rein()) return true;
  if (model_.creased())
    return !has_truncated_cusp() || is_settled_within(model_, at.point, kAtWindow);
  // Without the coordinates that a bound holds, no direction may be level.
  const LocalModel local(at, model_.box());
  const double rounding = least_real_curvature(at, model_.response().size());
  if (!local.whitener) return false;
  Matrix errors = Matrix::Zero(model_.size(), local.whitener->cols());
  for (Index k = 0; k < errors.cols(); ++k) errors.row(local.free[k]) = local.whitener->row(k);
  if (to_orthonormal != nullptr) errors = product(*to_orthonormal, errors);
  if (errors.squaredNorm() * rounding < 1) return true;
  // A location is only as well known as its widest rows allow.
  const Predictor* spread = model_.predictors().free_at(model_.family().spread);
  if (spread == nullptr || spread->role != Role::scale || model_.response().truncated())
    return false;
  errors.topRows(model_.predictors().main().width()) /=
      larger(exp(model_.range_of(at.point, spread->place).upper), 1);
  return errors.squaredNorm() * rounding < 1;
}

std::optional<Diagnosis> RegressionLandscape::corner_at(const Evaluation& at) const {
  const Family& family = model_.family();
  if (auto corner = in_mixture_corner(model_, at, true)) return corner;
  if (has_collapsed(model_, at.point, kCollapsing)) {
    const Predictor& spread = *model_.predictors().free_at(family.spread);
    Vector from = at.point;
    from.segment(spread.first, spread.width()) =
        usual_start().segment(spread.first, spread.width());
    const std::string rows =
        !spread.lone ? "some rows"
                     : (family.peaks_at_clusters ? "so many of the values of " : "the values of ") +
                           quoted(model_.response().data().name);
    return Diagnosis{Cause::unbounded,
                     spread.lone ? std::vector<Trend>() : trends_between(model_, from, at.point),
                     at, "the formula fits " + rows + " exactly, so "};
  }
  if (rests_on_handful(model_, at.point))
    return Diagnosis{Cause::degenerate, {{family.coordinate_name(family.ladder_on), 0}}, at};
  return shape_corner(family, model_.predictors().known(), range_at(model_, at.point),
                      model_.predictors().frame(), at);
}

// The reordering is linear, so it applies to the coefficients of each column in turn.
Vector RegressionLandscape::in_order(const Vector& point) const {
  const Family& family = model_.family();
  if (family.components == 1) return point;
  const std::vector<Predictor>& all = model_.predictors().all();
  const Values judge = mean_row(model_, point);
  Vector sorted = point;
  for (Index column = 0; column < point.size(); ++column) {
    Values law(family.size());
    const auto has_column = [&](const Predictor& one) { return column < one.width(); };
    if (std::none_of(all.begin(), all.end(), has_column)) break;
    for (const Predictor& one : all)
      law[one.place] = has_column(one) ? point[one.first + column] : 0;
    law = family.in_order(law, judge, model_.predictors().frame());
    for (const Predictor& one : all) {
      if (has_column(one)) sorted[one.first + column] = law[one.place];
      if (!has_column(one) && law[one.place] != 0) return point;
    }
  }
  return sorted;
}

// A component's formula is for the one that has that place in the order.
bool RegressionLandscape::is_in_order(const Vector& point) const {
  const Family& family = model_.family();
  if (family.components == 1 || static_cast<int>(model_.predictors().all().size()) < family.size())
    return Landscape::is_in_order(point);
  const Values judge = mean_row(model_, point);
  return family.in_order(judge, judge, model_.predictors().frame()) == judge;
}

bool RegressionLandscape::may_have_ridges() const { return !has_proven_peak(model_); }

// Most coordinates are of logs, so they go no further than some thousands.
double RegressionLandscape::ridge_step(Index, int step) const { return 0.25 * std::pow(1.3, step); }

std::string RegressionLandscape::remedy(const Diagnosis& diagnosis) const {
  const Family& family = model_.family();
  if (std::string own = family_remedy(family, diagnosis); !own.empty()) return own;
  const auto or_fix = [&](int place) {
    return place < 0 || model_.predictors().free_at(place) == nullptr
               ? "."
               : ", or give " + quoted(family.coordinate_name(place)) + " in `fixed`.";
  };
  // A coordinate with a closed range has a distribution at its end.
  const auto has_limit = [&](const Trend& trend) {
    const std::vector<Predictor>& all = model_.predictors().all();
    return std::any_of(all.begin(), all.end(), [&](const Predictor& one) {
      return one.bend != Predictor::Bend::none &&
             std::count(one.formula.names.begin(), one.formula.names.end(), trend.name) > 0;
    });
  };
  switch (diagnosis.cause) {
    case Cause::infeasible:
      return "Check the offset and any `fixed` values against the data.";
    case Cause::unbounded:
      return "Use fewer terms or more data, merge small groups" + or_fix(family.spread);
    case Cause::degenerate:
      return "Use fewer terms or more data" + or_fix(family.ladder_on);
    case Cause::rising:
    case Cause::level:
      if (family.support == Support::levels && !model_.rein())
        return "The terms separate some levels of the response from others. Merge levels, leave "
               "out those terms, or use limit = TRUE for the fit in that limit.";
      if (!model_.rein() &&
          std::all_of(diagnosis.trends.begin(), diagnosis.trends.end(), has_limit))
        return "Use limit = TRUE for the fit in that limit, or simplify the formulas.";
      return "Simplify the formulas, merge small groups, or give one of those in `fixed`.";
    default:
      return "Check that the " + family.name + " family suits the data, or simplify the formulas.";
  }
}

std::unique_ptr<Landscape> RegressionLandscape::thinned() const {
  const bool again = owned_ && model_.predictors().free_at(model_.family().ladder_on) != nullptr;
  auto few = std::make_shared<RegressionModel>(
      model_.thinned((again ? kLadderRows : kRoughRows) + kRoughRowsEach * model_.size()));
  if (few->strips().stride <= model_.strips().stride && in_memory()) return nullptr;
  auto copy = std::make_unique<RegressionLandscape>(*few);
  copy->owned_ = std::move(few);
  return copy;
}

// So near the peak, a cusp needs little rounding.
Solution RegressionLandscape::finish(const Vector& start, const Effort& effort) const {
  const bool cusped = model_.predictors().main().role == Role::cusp;
  return maximise(model_, start,
                  {effort.tolerance, effort.most_steps, cusped ? kFirstStepFromFewRows : 1});
}

bool RegressionLandscape::has_one_peak() const {
  return has_plain_shape() && model_.family().peaks >= Peaks::one && !model_.response().truncated();
}

// Whether the family has one peak in a sample, and only the main predictor has terms.
bool RegressionLandscape::has_plain_shape() const {
  const std::vector<Predictor>& all = model_.predictors().all();
  const auto is_constant = [](const Predictor& other) { return other.lone || other.width() == 0; };
  return model_.family().peaks != Peaks::several &&
         (model_.family().support == Support::levels ||
          std::all_of(all.begin() + 1, all.end(), is_constant));
}

}  // namespace fisherlik
