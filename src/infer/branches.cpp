#include "infer/branches.h"

#include "fit/search.h"

namespace fisherlik {
namespace {

constexpr int kPairsAroundPeak = 5;

void add_scattered(const Landscape& landscape, const Evaluation& peak,
                   std::vector<Branch>& branches) {
  for (const Vector& point : landscape.points_around(peak, kPairsAroundPeak)) {
    branches.push_back({landscape.made_feasible(point)});
    branches.back().is_scattered = true;
  }
}

// The best point on each bound.
void add_faces(const Model& model, const Vector& peak, std::vector<Branch>& branches) {
  for (Index i = 0; i < peak.size(); ++i) {
    for (const double bound : {model.box().lower[i], model.box().upper[i]}) {
      if (std::isinf(bound)) continue;
      Boxed face(model);
      face.confine(i, bound, bound);
      const Evaluation best = maximise(face, face.box().clamp(peak), kThorough).at;
      if (best.finite()) branches.push_back({best.point, best.value, false, i});
    }
  }
}

std::vector<Branch> branches_in(const Landscape& landscape) {
  // Among so many rows, two peaks are not within a cut-off of each other.
  if ((landscape.has_one_peak() && !landscape.comb()) || landscape.thinned()) return {};
  const Findings found = search(landscape);
  std::vector<Branch> branches;
  for (const Evaluation& peak : found.peaks) branches.push_back({peak.point, peak.value, true});
  if (landscape.has_one_peak()) return branches.size() > 1 ? branches : std::vector<Branch>();
  // The lattice holds every line that a start would try.
  const std::optional<Creases> creases =
      landscape.is_small() ? landscape.lattice({}) : std::nullopt;
  if (creases && creases->are_sharp && !landscape.has_corners()) return branches;
  for (const Evaluation& ridge : found.ridges) branches.push_back({ridge.point, ridge.value, true});
  for (const Evaluation& rung : found.ladder.rungs)
    branches.push_back({rung.point, rung.value, false, landscape.ladder()->coordinate, true});
  for (const Start& start : landscape.starts_off_ends()) branches.push_back({start.point});
  if (landscape.is_small()) {
    for (const Start& start : landscape.starts_if_held())
      branches.push_back({landscape.made_feasible(start.point)});
    if (landscape.is_sparse() && !found.peaks.empty())
      add_scattered(landscape, found.peaks.front(), branches);
    if (landscape.bounds_free_others() && !found.peaks.empty())
      add_faces(landscape.model(), found.peaks.front().point, branches);
  }
  return branches;
}

}  // namespace

Surroundings surroundings_of(const Model& model) {
  const std::shared_ptr<const Landscape> landscape = landscape_of(model);
  return {[landscape] { return branches_in(*landscape); },
          [landscape] { return landscape->is_small(); },
          landscape->has_corners(),
          !landscape->is_smooth(),
          [landscape](const Evaluation& at) { return landscape->admits(at); },
          [landscape] { return landscape->is_small() ? landscape->lattice({}) : std::nullopt; }};
}

void add_starts_for(const std::vector<Index>& uses, double goal, const Model& model,
                    Profile& profile) {
  if (!landscape_of(model)->in_memory()) return;
  for (const Index parameter : uses) profile.add_limits_of(LinkCoordinate(model, parameter), goal);
}

}  // namespace fisherlik
