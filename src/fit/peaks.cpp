#include "fit/peaks.h"

#include "data/summary.h"

namespace fisherlik {
namespace {

bool has_free_ladder(const FamilyModel& model) {
  return !model.family().ladder.empty() && !model.known().is_fixed(model.family().size() - 1);
}

// With one degree of freedom or more, complete data give the location and scale one peak.
bool may_peak_at_clusters(const FamilyModel& model) {
  const Known& known = model.known();
  if (!model.family().peaks_at_clusters || known.is_fixed(0) || known.is_fixed(1)) return false;
  return !model.evidence().complete() || (model.family().size() > 2 && !(known.fixed[2] >= 1));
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
    for (const auto& [half_width, centre] : runs)
      starts.push_back(point_for(model, {centre, half_width, df}));
  }
  return starts;
}

// How far a coordinate must move to change the law appreciably.
double natural_step(const FamilyModel& model, const Vector& point, Index k) {
  if (model.role(k) == Role::reciprocal) return larger(point[k], 1);
  const bool has_scale =
      model.role(k) == Role::location && k + 1 < model.size() && model.place(k + 1) == 1;
  return has_scale ? larger(exp(point[k + 1]), 1) : 1;
}

}  // namespace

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

Vector made_feasible(const FamilyModel& model, Vector point) {
  for (int attempt = 0; attempt < 12 && !model.at(point).finite(); ++attempt) {
    const double step = std::pow(1.6, attempt);
    for (Index k = 0; k < model.size(); ++k) {
      const Role role = model.role(k);
      if (role == Role::scale || role == Role::upper_end) point[k] += step;
      if (role == Role::lower_end) point[k] -= step;
      if (role == Role::tail_index) point[k] /= 4;
      if (role == Role::share) point[k] = (point[k] + 0.5) / 2;
    }
  }
  return point;
}

bool is_regular(const FamilyModel& model, const Solution& solution) {
  if (solution.stop != Stop::converged) return false;
  const Evaluation& at = solution.at;
  if (model.size() == 1 && at.value == 0 && model.role(0) == Role::share) return true;  // certainty
  // Without the coordinates that a bound or a kink holds firmly, no direction may be level.
  Matrix information = -at.hessian;
  for (Index k = 0; k < model.size(); ++k) {
    const bool on_bound =
        at.point[k] <= model.box().lower[k] || at.point[k] >= model.box().upper[k];
    if (on_bound && model.role(k) == Role::tail_index) return false;
    // A peak as narrow as the rounding in its place is a spike on one observation.
    const double sharpness = sqrt(abs(at.hessian(k, k)) / model.evidence().size());
    if (model.role(k) == Role::location && sharpness * abs(at.point[k]) > 1e13) return false;
    if (model.kinked(k) || (on_bound && abs(at.gradient[k]) > 1e3 * at.noise)) {
      information.row(k).setZero();
      information.col(k).setZero();
      information(k, k) = 1 + at.noise * 1e3;
    }
    const double rounding = smaller(30 * at.noise, 1e-8 * model.evidence().size());
    information(k, k) =
        information(k, k) * (1 - 1e-12) - rounding / std::pow(natural_step(model, at.point, k), 2);
  }
  return whitener(information).has_value();
}

Ladder find_peaks(const FamilyModel& model, const Pilot& pilot, const std::vector<Vector>& starts) {
  Ladder found;
  if (has_free_ladder(model)) {
    const Index last = model.size() - 1;
    const auto start_at = [&](double rung) {
      Known known = model.known();
      known.fixed[model.place(last)] = model.link(last).to_user(rung);
      Vector start = point_for(model, start_of(model.family(), pilot, known));
      start[last] = rung;
      return start;
    };
    const double hopeless_drop =
        model.evidence().size() * larger(0.05, 15 / static_cast<double>(pilot.rows().size()));
    found = climb_ladder(model, last, model.family().ladder, start_at,
                         model.role(last) == Role::reciprocal, hopeless_drop);
  }
  const auto climb = [&](const Vector& start, int most_steps) {
    Solution solution = maximise(model, start, {1e-10, most_steps});
    if (solution.stop == Stop::infeasible)
      solution = maximise(model, made_feasible(model, start), {1e-10, most_steps});
    if (solution.stop == Stop::converged) found.peaks.push_back(std::move(solution.at));
  };
  for (const Vector& start : starts) climb(start, 400);
  if (may_peak_at_clusters(model)) {
    for (const Vector& start : cluster_starts(model, pilot)) climb(start, 50);
  }

  std::vector<Evaluation> all = std::move(found.peaks);
  std::sort(all.begin(), all.end(),
            [](const Evaluation& a, const Evaluation& b) { return a.value > b.value; });
  found.peaks.clear();
  for (Evaluation& peak : all) {
    const auto same = [&](const Evaluation& other) {
      return abs(quadratic_form(other.hessian, other.point - peak.point)) < 1e-4;
    };
    if (is_regular(model, {peak, Stop::converged}) &&
        std::none_of(found.peaks.begin(), found.peaks.end(), same)) {
      found.peaks.push_back(std::move(peak));
    }
  }
  return found;
}

bool may_peak_at_each_value(const FamilyModel& model) {
  if (model.known().is_fixed(0)) return false;
  if (model.role(0) == Role::cusp) return model.evidence().truncated();
  return model.family().peaks_at_clusters && model.known().is_fixed(1);
}

// Tries the location at every value of a small sample. In a large one it tries evenly spaced ranks,
// and then ever closer ones around the best.
std::vector<Vector> best_values_as_starts(const FamilyModel& model, const Pilot& values,
                                          const Vector& point) {
  constexpr std::size_t kept = 16;
  std::vector<double> places;
  for (const Pilot::Row& row : values.rows()) places.push_back(model.link(0).from_user(row.x));
  places.erase(std::unique(places.begin(), places.end()), places.end());

  std::vector<bool> tried(places.size());
  std::vector<std::pair<double, std::size_t>> heights;
  const auto start_at = [&](std::size_t i) {
    Vector start = point;
    start[0] = places[i];
    return start;
  };
  const auto try_ranks = [&](std::size_t first, std::size_t last, std::size_t stride) {
    for (std::size_t i = first; i < std::min(last, places.size()); i += stride) {
      if (tried[i]) continue;
      tried[i] = true;
      const Vector start = start_at(i);
      const double value =
          maximise(Boxed(model).confine(0, start[0], start[0]), start, {1e-3, 20}).at.value;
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

}  // namespace fisherlik
