#include "fit/family_landscape.h"

#include "data/sample_evidence.h"
#include "data/summary.h"
#include "data/thinning.h"
#include "fit/combs.h"
#include "fit/patterns.h"
#include "fit/shapes.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

constexpr Effort kToRankValues{1e-3, 20};
// A curvature is itself known only to this share.
constexpr double kRoundingInCurvature = 1e-12;
constexpr std::size_t kPilotRows = 512;
// A search on this many rows comes near enough for three passes over all of them to finish.
constexpr std::size_t kSearchRows = 15000;
// How far a condensed sample's sums may be from those of a rule with a node fewer, which has a
// thousand times the error, and from those of all the rows.
constexpr double kGapToLesserRule = 1e-9;
constexpr double kGapToAllRows = 1e-11;
// Each derivative of a term loses a digit or so of the rule.
constexpr double kGapInCurvature = 100;
constexpr double kNoiseInValue = 10;
// A start on a cluster is near its peak, if it has one.
constexpr int kStepsFromCluster = 50;
// A mixture's peak is reached in fewer, and its spikes never are.
constexpr int kStepsFromOtherStarts = 150;
// Its many starts climb on groups of neighbouring values, of up to this share of them.
constexpr double kLargestGroup = 1.0 / 400;
// The drop for each row beyond which a ladder's profile has not been seen to rise again.
constexpr double kHopelessDropPerRow = 0.05;
// A peak this many times narrower than its distance from 0 is as narrow as rounding.
constexpr double kSpikeSharpness = 1e13;
// In units of an evaluation's noise, a slope that presses on a bound.
constexpr double kPressingSlope = 1e3;
// Information below this is checked against the heights this many natural steps away.
constexpr double kFaintCurvature = 1e-4;
constexpr double kPlateauProbe = 3;
// A peak that stands less than this above them changes no digit of a test.
constexpr double kLeastProminence = 1e-7;
// In units of the data's spread, or of logs.
constexpr std::array kDistantLaws{-30.0, -4.0, -1.5, 1.5, 4.0, 30.0};
// Each widening is 1.6 times the last, so this many cover the range of a double.
constexpr int kMostWidenings = 12;

// A finite point for these parameter values, or as near to them as the model allows.
Vector point_for(const FamilyModel& model, const Values& values) {
  const double far = 2 + abs(log(model.evidence().size()));
  Vector coordinates(model.size());
  for (Index k = 0; k < model.size(); ++k) {
    const double coordinate = model.link(k).from_user(values[model.place(k)]);
    const double fallback = std::isinf(coordinate) && model.family().axis() == Axis::count
                                ? std::copysign(far, coordinate)
                                : 0;
    coordinates[k] = std::isfinite(coordinate) ? coordinate : fallback;
  }
  return model.box().clamp(model.point_at(coordinates));
}

// With one degree of freedom or more, complete data give the location and scale one peak.
bool may_peak_at_clusters(const FamilyModel& model) {
  const Known& known = model.known();
  const Family& family = model.family();
  if (!family.peaks_at_clusters || known.is_fixed(family.main) || known.is_fixed(family.spread))
    return false;
  const int df = family.find(Role::reciprocal);
  return !model.evidence().complete() || (df >= 0 && !(known[df] >= 1));
}

// Laws centred on the tightest runs of 2, 3, 5, ... values, with tails heavy enough for the rest.
std::vector<Vector> cluster_starts(const FamilyModel& model, const Pilot& pilot) {
  const auto& rows = pilot.rows();
  const std::size_t size = rows.size();
  std::vector<Vector> starts;
  for (std::size_t run = std::max<std::size_t>(2, size / 8); run < size; run += (run + 1) / 2) {
    std::vector<std::pair<double, double>> runs;
    for (std::size_t i = 0; i + run <= size; i += 1 + run / 4) {
      const double half_width = rows[i + run - 1].x / 2 - rows[i].x / 2;
      if (half_width > 0)
        runs.emplace_back(half_width, rows[i + run / 2].x / 2 + rows[i + (run - 1) / 2].x / 2);
    }
    std::sort(runs.begin(), runs.end());
    runs.resize(std::min<std::size_t>(runs.size(), size < 100 ? 3 : 1));
    const double df = smaller(0.7 * static_cast<double>(run) / static_cast<double>(size - run), 1);
    for (const auto& [half_width, centre] : runs) {
      Values values(model.family().size(), df);
      values[model.family().main] = centre;
      values[model.family().spread] = half_width;
      starts.push_back(point_for(model, values));
    }
  }
  return starts;
}

// How far a coordinate must move to change the law appreciably.
double natural_step(const FamilyModel& model, const Vector& point, Index k) {
  const Role role = model.role(k);
  if (role == Role::reciprocal || role == Role::excess || role == Role::real ||
      role == Role::threshold)
    return larger(abs(point[k]), 1);
  const Index scale = model.parameter_at(model.family().spread);
  return role == Role::location && scale >= 0 ? larger(exp(point[scale]), 1) : 1;
}

// On a plateau, terms that cancel can leave a faint curvature that the heights do not have.
bool falls_both_ways(const FamilyModel& model, const Evaluation& at, Index k) {
  const double step = natural_step(model, at.point, k);
  if (abs(at.hessian(k, k)) * step * step > kFaintCurvature * smaller(model.evidence().size(), 1))
    return true;
  const auto falls = [&](double side) {
    const Vector beside = at.point + side * kPlateauProbe * step * Vector::Unit(model.size(), k);
    return !model.box().contains(beside) ||
           !(model.value_at(beside) >
             at.value - kLeastProminence * smaller(model.evidence().size(), 1));
  };
  return falls(-1) && falls(1);
}

// Heavy tails with a fixed scale, or a cusp under truncation, can put a peak at every observation.
bool may_peak_at_each_value(const FamilyModel& model) {
  const Index location = model.parameter_at(model.family().main);
  if (location < 0) return false;
  if (model.role(location) == Role::cusp) return model.evidence().truncated();
  return model.family().peaks_at_clusters && model.known().is_fixed(model.family().spread);
}

// Tries the location at every value of a small sample. In a large one it tries evenly spaced ranks,
// and then ever closer ones around the best.
std::vector<Vector> best_values_as_starts(const FamilyModel& model, const Pilot& values,
                                          const Vector& point) {
  constexpr std::size_t kept = 16;
  const Index location = model.parameter_at(model.family().main);
  std::vector<double> places;
  for (const Pilot::Row& row : values.rows())
    places.push_back(model.link(location).from_user(row.x));
  places.erase(std::unique(places.begin(), places.end()), places.end());

  std::vector<bool> tried(places.size());
  std::vector<std::pair<double, std::size_t>> heights;
  const auto start_at = [&](std::size_t i) {
    Vector start = point;
    start[location] = places[i];
    return start;
  };
  const auto try_ranks = [&](std::size_t first, std::size_t last, std::size_t stride) {
    for (std::size_t i = first; i < std::min(last, places.size()); i += stride) {
      if (tried[i]) continue;
      tried[i] = true;
      const Vector start = start_at(i);
      const double value =
          maximise(Boxed(model).confine(location, places[i], places[i]), start, kToRankValues)
              .at.value;
      if (std::isfinite(value)) heights.emplace_back(value, i);
    }
    std::sort(heights.rbegin(), heights.rend());
  };
  std::size_t stride = 1 + places.size() / 1000;
  try_ranks(0, places.size(), stride);
  while (stride > 1) {
    const std::size_t reach = stride;
    stride = (stride + 7) / 8;
    const std::vector<std::pair<double, std::size_t>> best(
        heights.begin(), heights.begin() + std::min(heights.size(), 4 * kept));
    for (const auto& [height, i] : best) try_ranks(i - std::min(i, reach), i + reach, stride);
  }
  std::vector<Vector> starts;
  for (std::size_t k = 0; k < std::min(heights.size(), kept); ++k)
    starts.push_back(start_at(heights[k].second));
  return starts;
}

// Whether the value, the slope and the curvature at a peak are each within `gap`, for each row.
bool agree(const Evaluation& peak, const Evaluation& other, const Box& box, double rows,
           double gap) {
  const LocalModel local(peak, box);
  if (!other.finite() || !local.whitener) return false;
  const Matrix change = local.restrict(Matrix(other.hessian - peak.hessian));
  return abs(other.value - peak.value) <= gap * rows + kNoiseInValue * peak.noise &&
         local.whitened(other.gradient - peak.gradient).norm() <= gap * sqrt(rows) &&
         congruent(change, *local.whitener).norm() <= kGapInCurvature * gap;
}

bool has_kink(const FamilyModel& model) {
  for (Index k = 0; k < model.size(); ++k) {
    if (model.kinked(k)) return true;
  }
  return false;
}

}  // namespace

FamilyLandscape::FamilyLandscape(const FamilyModel& model, Pilot pilot, std::vector<Values> values)
    : model_(model), pilot_(std::move(pilot)), values_(std::move(values)) {
  if (is_large() && in_memory() && model.family().axis() != Axis::count)
    condensed_ = Condensed::of(*model.evidence().sample(), *pilot_, kSearchRows);
}

Pilot pilot_of(const Sample& sample, const Family& family) {
  return pilot_of(sample, family.support, kPilotRows);
}

const Pilot& FamilyLandscape::pilot() const {
  if (!pilot_) pilot_ = pilot_of(*model_.evidence().sample(), model_.family());
  return *pilot_;
}

Values FamilyLandscape::start_given(const Known& known) const {
  return known.with(start_of(model_.family(), pilot(), known));
}

Vector FamilyLandscape::usual_start() const {
  return point_for(model_, values_.empty() ? start_given(model_.known()) : values_.front());
}

std::vector<Start> FamilyLandscape::starts() const {
  std::vector<Start> starts{{usual_start()}};
  for (std::size_t k = 1; k < values_.size(); ++k)
    starts.push_back({point_for(model_, values_[k])});
  for (const Values& values : model_.family().more_starts(pilot(), model_.known()))
    starts.push_back({point_for(model_, model_.known().with(values)), kStepsFromOtherStarts});
  if (may_peak_at_each_value(model_)) {
    const Pilot values =
        pilot_of(*model_.evidence().sample(), model_.family().support, 100 * kSearchRows);
    for (Vector& point : best_values_as_starts(model_, values, usual_start()))
      starts.push_back({std::move(point)});
  }
  if (may_peak_at_clusters(model_)) {
    for (Vector& point : cluster_starts(model_, pilot()))
      starts.push_back({std::move(point), kStepsFromCluster});
  }
  return starts;
}

// One law's other peaks are all reached from its own starts. A component whose end moves can have
// one for each value that the end passes.
std::vector<Start> FamilyLandscape::starts_beside(const Evaluation& peak) const {
  const Family& family = model_.family();
  const bool end_moves =
      family.find(Role::skew) >= 0 || family.find(Role::tail_index) >= 0 || family.threshold() >= 0;
  if (family.components == 1 || !(end_moves ? is_small() : is_sparse())) return {};
  return scattered_starts(peak);
}

std::vector<Start> FamilyLandscape::starts_if_held() const {
  std::vector<Start> all = starts();
  if (model_.family().peaks_at_clusters && !may_peak_at_clusters(model_)) {
    for (Vector& point : cluster_starts(model_, pilot())) all.push_back({std::move(point)});
  }
  // Through a window, the far tail of a distant law can look like the bulk of a near one.
  const Index main = model_.parameter_at(model_.family().main);
  if (main < 0 || !model_.evidence().truncated()) return all;
  Vector links(model_.size());
  for (Index k = 0; k < links.size(); ++k)
    links[k] = model_.link_coordinate(k, all.front().point).value;
  for (const double distance : kDistantLaws)
    all.push_back({model_.point_at(links + distance * Vector::Unit(links.size(), main))});
  return all;
}

std::optional<LadderPlan> FamilyLandscape::ladder() const {
  const Index shape = model_.parameter_at(model_.family().ladder_on);
  if (shape < 0) return std::nullopt;
  const auto start_at = [this, shape](double rung) {
    Known known = model_.known();
    known.fix(model_.place(shape), model_.link(shape).to_user(rung));
    Vector start = point_for(model_, start_given(known));
    start[shape] = rung;
    return start;
  };
  const auto rows = static_cast<double>(pilot().rows().size());
  return with_ends({shape, model_.family().ladder, start_at, model_.role(shape) == Role::reciprocal,
                    model_.evidence().size() * larger(kHopelessDropPerRow, kHopelessInAll / rows)},
                   model_.family());
}

std::optional<Comb> FamilyLandscape::comb() const {
  const Family& family = model_.family();
  return comb_of(family, model_.known(), rows(), model_.parameter_at(family.spread),
                 model_.parameter_at(family.find(Role::power)));
}

Vector FamilyLandscape::made_feasible(Vector point) const {
  for (int attempt = 0; attempt < kMostWidenings && !model_.at(point).finite(); ++attempt) {
    const double step = std::pow(1.6, attempt);
    for (Index k = 0; k < model_.size(); ++k) {
      const Role role = model_.role(k);
      if (role == Role::scale || role == Role::upper_end) point[k] += step;
      if (role == Role::lower_end || role == Role::threshold) point[k] -= step;
      if (role == Role::tail_index || role == Role::skew) point[k] /= 4;
      if (role == Role::share) point[k] = (point[k] + 0.5) / 2;
    }
  }
  return point;
}

bool FamilyLandscape::rests_on_handful(const Vector& point) const {
  const Family& family = model_.family();
  const Index shape = model_.parameter_at(family.ladder_on);
  return shape >= 0 && !model_.known().is_fixed(family.spread) &&
         is_a_handful(family.share_of_rows(point[shape]), model_.evidence().size(), 1);
}

bool FamilyLandscape::is_regular(const Solution& solution) const {
  if (solution.stop != Stop::converged || rests_on_handful(solution.at.point)) return false;
  const Evaluation& at = solution.at;
  const Family& family = model_.family();
  if (is_at_end_of_search(family, model_.known(), range_at(at.point)) ||
      in_mixture_corner(at, false))
    return false;
  if (model_.size() == 1 && at.value == 0 && model_.role(0) == Role::share)
    return true;  // certainty
  // Without the coordinates that a bound or a kink holds firmly, no direction may be level.
  Matrix information = -at.hessian;
  for (Index k = 0; k < model_.size(); ++k) {
    const bool on_bound = model_.box().touches(at.point, k);
    // A peak as narrow as the rounding in its place is a spike on one observation.
    const double sharpness = sqrt(abs(at.hessian(k, k)) / model_.evidence().size());
    if (model_.role(k) == Role::location && sharpness * abs(at.point[k]) > kSpikeSharpness)
      return false;
    if (model_.kinked(k) || (on_bound && abs(at.gradient[k]) > kPressingSlope * at.noise)) {
      information.row(k).setZero();
      information.col(k).setZero();
      information(k, k) = 1 + at.noise * kPressingSlope;
    }
    if (!on_bound && !model_.kinked(k) && !falls_both_ways(model_, at, k)) return false;
    const double rounding = least_real_curvature(at, model_.evidence().size());
    information(k, k) = information(k, k) * (1 - kRoundingInCurvature) -
                        rounding / std::pow(natural_step(model_, at.point, k), 2);
  }
  return whitener(information).has_value();
}

std::optional<Diagnosis> FamilyLandscape::corner_at(const Evaluation& at) const {
  const Family& family = model_.family();
  if (auto corner = in_mixture_corner(at, true)) return corner;
  if (rests_on_handful(at.point))
    return Diagnosis{Cause::degenerate, {{family.parameters[family.ladder_on].name, 0}}, at};
  return shape_corner(family, model_.known(), range_at(at.point), model_.evidence().frame(), at);
}

CoordinateRange FamilyLandscape::range_at(const Vector& point) const {
  return [this, &point](int place) {
    const double coordinate = model_.law_at(point)[place];
    return Interval{coordinate, coordinate};
  };
}

std::optional<Diagnosis> FamilyLandscape::in_mixture_corner(const Evaluation& at,
                                                            bool failed) const {
  const Family& family = model_.family();
  if (family.components == 1) return std::nullopt;
  return component_corner(family, model_.known(),
                          family.components_of(model_.law_at(at.point), model_.evidence().frame()),
                          rows(), 1, failed, at);
}

Vector FamilyLandscape::in_order(const Vector& point) const {
  const Family& family = model_.family();
  if (family.components == 1 || model_.size() < family.size()) return point;
  const Values law = model_.law_at(point);
  return Eigen::Map<const Vector>(family.in_order(law, law, model_.evidence().frame()).data(),
                                  point.size());
}

std::string FamilyLandscape::remedy(const Diagnosis& diagnosis) const {
  const Family& family = model_.family();
  if (std::string own = family_remedy(family, diagnosis); !own.empty()) return own;
  switch (diagnosis.cause) {
    case Cause::infeasible:
      return "Rescale `x`, or give `fixed` values that suit the data.";
    case Cause::degenerate:
      return "Collect more data, use another family, or give " + quoted(diagnosis.trends[0].name) +
             " in `fixed`.";
    case Cause::unbounded:
    case Cause::rising:
    case Cause::level:
      return "Use another family, collect more data" +
             (model_.size() > 1 ? ", or " + by_fixing(family, model_.known()) : ".");
    default:
      return "Check that the " + family.name +
             " family suits the data, or give `start` or `fixed` values.";
  }
}

bool FamilyLandscape::is_large() const {
  const Sample* sample = model_.evidence().sample();
  return sample != nullptr && (!in_memory() || sample->rows() > 2 * kSearchRows) &&
         !may_peak_at_each_value(model_);
}

std::shared_ptr<const FamilyModel> FamilyLandscape::model_of(Sample sample) const {
  return std::make_shared<FamilyModel>(
      model_.family(), model_.known(),
      std::make_shared<SampleEvidence>(model_.family(), model_.known(),
                                       std::make_shared<Sample>(std::move(sample)),
                                       model_.evidence().frame()));
}

std::unique_ptr<Landscape> FamilyLandscape::thinned() const {
  if (!is_large()) return nullptr;
  const Family& family = model_.family();
  // A peak may be narrower than a bin if it is a component's, or a cluster's.
  const bool by_bins = condensed_ && family.components == 1 &&
                       !(family.peaks_at_clusters && condensed_->is_crowded());
  Sample few = by_bins ? condensed_->sample(1)
                       : fisherlik::thinned(*model_.evidence().sample(), kSearchRows);
  // These searches take hundreds of steps, which repay the sorting.
  if (!by_bins &&
      (family.components > 1 || (!family.ladder.empty() && family.axis() != Axis::count)))
    few.held = grouped(few.held, kLargestGroup);
  std::shared_ptr<const FamilyModel> rough = model_of(std::move(few));
  auto copy = std::make_unique<FamilyLandscape>(*rough, pilot(), values_);
  copy->owned_ = std::move(rough);
  return copy;
}

// A compiled density is known to be smooth, so a second rule can vouch for the first. Any other is
// held to one pass over all the rows.
Solution FamilyLandscape::finish(const Vector& start, const Effort& effort) const {
  if (!condensed_ || has_kink(model_)) return maximise(model_, start, effort);
  Solution found = maximise(*model_of(condensed_->sample(GaussRules::kMostNodes)), start,
                            {kThorough.tolerance, effort.most_steps});
  if (found.stop != Stop::converged) return maximise(model_, start, effort);
  const Vector& point = found.at.point;
  const bool is_smooth = !model_.family().is_built && !condensed_->is_crowded();
  if (is_smooth &&
      agree(found.at, model_of(condensed_->sample(GaussRules::kMostNodes - 1))->at(point),
            model_.box(), rows(), kGapToLesserRule))
    return found;
  if (agree(found.at, model_.at(point), model_.box(), rows(), kGapToAllRows)) return found;
  return maximise(model_, point, effort);
}

double FamilyLandscape::distinct_rows() const {
  const auto& sorted = pilot().rows();
  double count = 1;
  for (std::size_t i = 1; i < sorted.size(); ++i) count += sorted[i].x > sorted[i - 1].x ? 1 : 0;
  return smaller(rows(), count);
}

bool FamilyLandscape::is_small() const {
  const Sample* sample = model_.evidence().sample();
  const bool integrates = !model_.evidence().complete() && !model_.family().has_tails;
  return sample == nullptr ||
         (in_memory() && sample->rows() <= kFewRows && !integrates && !model_.family().calls_host);
}

bool FamilyLandscape::has_one_peak() const {
  return model_.family().peaks != Peaks::several && !model_.evidence().truncated();
}

}  // namespace fisherlik
