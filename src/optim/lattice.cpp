#include "optim/lattice.h"

#include <deque>

#include "base/threads.h"
#include "math/roots.h"
#include "optim/newton.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

constexpr Effort kOnFace{1e-4, 40};
// A quick search sums this many creases in all, and each spot costs as much as this many more.
constexpr double kQuickCreases = 1e5;
constexpr double kCreasesInOverhead = 40;
// The searches for a peak, for every vertex above a height, and with targets held may take this
// many times as long.
constexpr std::size_t kSlowerForPeak = 4;
constexpr std::size_t kSlowerForAll = 20;
constexpr std::size_t kSlowerWhenHeld = 8;
// A face that is only located, and not evaluated, costs far less.
constexpr std::size_t kGlancesForEachSpot = 100;
// However many the creases, the search for a peak may try this many vertices.
constexpr std::size_t kLeastForPeak = 800;
// A scale can gain twice what Newton's step predicts.
constexpr double kMostOfPredictedGain = 3;
constexpr double kSettledGain = 1e-11;
constexpr int kMostPlainSteps = 8;
// A target that moves with the scale too is met a few creases from where it seems to be.
constexpr Index kMostCreasesCrossed = 2;
constexpr double kOnCrease = 1e-9;
// The way to a vertex may lead over others that are this much lower.
constexpr double kValleyDepth = 3;
// From this many creases on, each vertex tried along an edge is twice as far from its end.
constexpr double kCreasesForDoubling = 200;
constexpr double kSameVertex = 1e-7;
// A normal that has less than this share outside those chosen adds nothing to them.
constexpr double kNewDirection = 1e-6;
// An edge is level if, as the distance grows fourfold, it changes by less than this share of its
// height above the cut-off. It is endless after this many such steps, 1e8 widths away.
constexpr double kLevelEdge = 1e-6;
constexpr int kMostEdgeSteps = 14;
constexpr double kEdgeStepsGrow = 4;
// In widths, and in heights.
constexpr double kEndOfEdge = 1e-10;
constexpr double kAboveCutoff = 1e-8;

// Of the vertices on one side of an edge, the nearest and the furthest, and ever fewer between.
std::vector<std::size_t> ranks_to_try(std::size_t count, Index creases) {
  const double growth = smaller(static_cast<double>(creases) / kCreasesForDoubling, 1);
  std::vector<std::size_t> ranks;
  for (std::size_t k = 0; 2 * k < count;
       k += 1 + static_cast<std::size_t>(growth * static_cast<double>(k)))
    ranks.insert(ranks.end(), {k, count - 1 - k});
  return ranks;
}

}  // namespace

Lattice::Lattice(const Objective& objective, Creases creases, Vector centre, double ceiling)
    : objective_(objective),
      creases_(std::move(creases)),
      centre_(std::move(centre)),
      ceiling_(ceiling),
      quick_(static_cast<std::size_t>(
          kQuickCreases / (static_cast<double>(creases_.places.size()) + kCreasesInOverhead))),
      central_(face_at_centre()) {
  if (creases_.are_sharp && static_cast<Index>(central_.size()) == creases_.normals.rows())
    add_vertex({central_, centre_}, -kInfinity);
}

// The nearest creases that meet in a point.
Face Lattice::face_at_centre() const {
  const Index width = creases_.normals.rows();
  const Vector misses = misses_at(centre_);
  std::multimap<double, Index> nearest;
  for (Index i = 0; i < misses.size(); ++i) nearest.emplace(abs(misses[i]), i);
  Face face;
  Matrix span = Matrix::Zero(width, width);
  for (const auto& [miss, i] : nearest) {
    const Vector normal = creases_.normals.col(i);
    const Vector outside = normal - times(span, transpose_times(span, normal));
    if (static_cast<Index>(face.size()) == width) break;
    if (!(outside.norm() > kNewDirection * normal.norm())) continue;
    span.col(static_cast<Index>(face.size())) = outside.normalized();
    face.push_back(i);
  }
  std::sort(face.begin(), face.end());
  return face;
}

// The other coordinates start from the centre's, since a spot's own may be far out on a plateau.
OnCreases Lattice::on_face_of(const Spot& spot, const Held& held) const {
  Vector point = centre_;
  point.head(creases_.normals.rows()) = spot.point.head(creases_.normals.rows());
  return {objective_, creases_, spot.face, held, std::move(point)};
}

// Most spots show in a step or two that they cannot reach `least`, and get only a rough height.
Lattice::Spot Lattice::best_on(const Spot& start, const Held& held, double least) const {
  check_interrupt();
  const OnCreases on = on_face_of(start, held);
  Evaluation top = on.at(on.start());
  double bound = -kInfinity;
  for (int step = 0; top.finite() && top.point.size() > 0; ++step) {
    const LocalModel model(top, on.box());
    const double gain = model.decrement * model.decrement / 2;
    if (top.value + kMostOfPredictedGain * gain < least) {
      bound = top.value + kMostOfPredictedGain * gain;
      break;
    }
    if (gain < kSettledGain) {
      top.point = on.box().clamp(model.moved(top.point, model.newton_step));
      break;
    }
    const Evaluation next = model.whitener && step < kMostPlainSteps
                                ? on.at(on.box().clamp(model.moved(top.point, model.newton_step)))
                                : top;
    if (!(next.finite() && next.value > top.value)) {
      top = maximise(on, top.point, kOnFace).at;
      break;
    }
    top = next;
  }
  std::optional<OnCreases::Pinned> pinned;
  if (top.finite() && top.value < ceiling_) pinned = on.pinned_at(top.point);
  if (!pinned) return {start.face, start.point};
  return {start.face, std::move(pinned->point), top.value, bound};
}

// The faces that are met by leaving one crease, with the others and the targets kept.
std::vector<Lattice::Spot> Lattice::neighbours(const Spot& spot, const Held& held) const {
  const OnCreases on(objective_, creases_, spot.face, held, spot.point);
  const std::optional<OnCreases::Pinned> pinned = on.pinned_at(on.start());
  const Index width = creases_.normals.rows();
  std::vector<Spot> found;
  if (!pinned) return found;
  const Vector misses = misses_at(pinned->point);
  for (std::size_t j = 0; j < spot.face.size(); ++j) {
    const Vector way = pinned->ways.col(static_cast<Index>(j)).head(width).normalized();
    const Vector slopes = transpose_times(creases_.normals, way);
    std::array<std::vector<std::pair<double, Index>>, 2> sides;
    for (Index i = 0; i < slopes.size(); ++i) {
      if (i == spot.face[j] || !(abs(slopes[i]) > kNewDirection)) continue;
      const double distance = misses[i] / slopes[i];
      sides.at(distance < 0 ? 0 : 1).emplace_back(abs(distance), i);
    }
    for (auto& met : sides) {
      std::sort(met.begin(), met.end());
      for (const std::size_t k : ranks_to_try(met.size(), slopes.size())) {
        Face face = spot.face;
        face[j] = met[k].second;
        std::sort(face.begin(), face.end());
        found.push_back({std::move(face), spot.point});
      }
    }
  }
  return found;
}

void Lattice::add_vertex(const Spot& start, double least) {
  if (!seen_.insert(start.face).second) return;
  Spot vertex = best_on(start, {}, least);
  if (std::isinf(vertex.height)) return;
  highest_ = larger(highest_, vertex.height);
  unexplored_.emplace(vertex.height, vertices_.size());
  vertices_.push_back(std::move(vertex));
}

// From the highest vertex that is left, until those are well below `height` or `most` are seen.
void Lattice::explore(const std::function<double()>& height, std::size_t most) {
  for (Spot& vertex : vertices_) {
    if (vertex.rough_below > height()) vertex = best_on(vertex, {}, height());
  }
  while (!unexplored_.empty() && seen_.size() < most &&
         (seen_.size() < quick_ || unexplored_.begin()->first > height() - kValleyDepth)) {
    const std::size_t next = unexplored_.begin()->second;
    unexplored_.erase(unexplored_.begin());
    for (const Spot& start : neighbours(vertices_[next], {})) add_vertex(start, height());
  }
}

// The highest first.
std::vector<Lattice::Spot> Lattice::vertices_above(double height) const {
  std::vector<Spot> above;
  std::copy_if(vertices_.begin(), vertices_.end(), std::back_inserter(above),
               [&](const Spot& vertex) { return vertex.height > height; });
  std::stable_sort(above.begin(), above.end(),
                   [](const Spot& a, const Spot& b) { return a.height > b.height; });
  return above;
}

std::vector<Vector> Lattice::highest_vertices(std::size_t count) {
  explore([this] { return highest_; }, std::max(kSlowerForPeak * quick_, kLeastForPeak));
  std::vector<Vector> points;
  for (const Spot& vertex : vertices_above(-kInfinity)) {
    const auto is_same = [&](const Vector& other) {
      return (other - vertex.point).head(creases_.normals.rows()).norm() < kSameVertex;
    };
    if (points.size() < count && std::none_of(points.begin(), points.end(), is_same))
      points.push_back(vertex.point);
  }
  return points;
}

Vector Lattice::misses_at(const Vector& point) const {
  return creases_.places - transpose_times(creases_.normals, point.head(creases_.normals.rows()));
}

// Tries the faces that meet at each vertex in turn, for a spot above `least`, which it hands to
// `gain`. That may change `held` and `least`. The neighbours of such a spot come first.
void Lattice::sweep(const std::vector<Spot>& vertices, Held& held, const double& least,
                    const std::function<void(Spot&)>& gain) const {
  const auto is_slow = [](const Smooth* target) { return target->slow() == Smooth::Slow::values; };
  std::set<Face> tried;
  const auto is_done = [&] {
    return tried.size() > kSlowerWhenHeld * quick_ || !held.values.allFinite() ||
           std::any_of(held.targets.begin(), held.targets.end(), is_slow);
  };
  const auto try_from = [&](const Spot& first) {
    for (std::deque<Spot> waiting{first}; !waiting.empty() && !is_done(); waiting.pop_front()) {
      if (!tried.insert(waiting.front().face).second) continue;
      Spot spot = best_on(waiting.front(), held, least);
      if (!(spot.height > least)) continue;
      gain(spot);
      const std::vector<Spot> beside = neighbours(spot, held);
      waiting.insert(waiting.begin() + 1, beside.begin(), beside.end());
    }
  };
  // A spot is lower than one of the two vertices that it lies between, so only those lead to it.
  std::map<Face, std::optional<OnCreases::Pinned>> places;
  const auto spare = static_cast<std::size_t>(centre_.size()) - held.targets.size();
  std::size_t glances = 0;
  for (const Spot& vertex : vertices) {
    check_interrupt();
    const Vector misses = misses_at(vertex.point);
    const auto glance_at = [&](const Face& face) {
      if (++glances > kGlancesForEachSpot * quick_ || is_done()) return false;
      if (face.size() > spare || tried.count(face) > 0) return true;
      const auto [place, is_new] = places.try_emplace(face);
      const OnCreases on(objective_, creases_, face, held, vertex.point);
      if (is_new) place->second = on.pinned_at(on.start());
      if (place->second &&
          (misses.cwiseProduct(misses_at(place->second->point)).array() < -kOnCrease).count() <=
              kMostCreasesCrossed)
        try_from({face, vertex.point});
      return true;
    };
    if (!visit_parts(vertex.face, 0, held.targets.size(), glance_at)) return;
  }
}

std::optional<Vector> Lattice::higher_at(Held held, double height) {
  if (!creases_.are_sharp) {
    const Spot spot = has_ridge_above(height) ? climb_faces(held) : Spot{};
    return spot.height > height - kBelowRidge ? std::optional(spot.point) : std::nullopt;
  }
  explore([height] { return height; }, kSlowerForAll * quick_);
  std::optional<Vector> highest;
  sweep(vertices_above(height), held, height, [&](const Spot& spot) {
    height = spot.height + kAboveCutoff;
    highest = spot.point;
  });
  return highest;
}

// Takes a spot along its face to the cut-off, and gives the target's value there.
double Lattice::follow(Spot& spot, Held held, double cutoff, double step, double end) const {
  const double first = held.values[0];
  const auto depth_at = [&](double steps) {
    held.values[0] = first + steps * step;
    const Spot there = best_on(spot, held, cutoff);
    if (there.height > cutoff) spot = there;
    return cutoff - there.height;
  };
  const double last = (end - first) / step;
  double near = 0;
  double at_near = cutoff - spot.height;
  for (int k = 0; k < kMostEdgeSteps && near < last; ++k) {
    const double far = smaller(std::pow(kEdgeStepsGrow, k), last);
    const double at_far = depth_at(far);
    if (at_far >= 0) {
      const double root = narrow_root(depth_at, near, at_near, far, at_far, kEndOfEdge);
      // A face that ends above the cut-off has been lost in rounding, or has reached a corner.
      if (std::isinf(depth_at(root)) && on_face_of(spot, held).is_pinned()) break;
      return held.values[0];
    }
    if (k > 1 && abs(at_far - at_near) < -kLevelEdge * at_far) break;
    near = far;
    at_near = at_far;
  }
  return step * kInfinity;
}

// Beyond the outermost vertex that is above the cut-off, each face falls through that only once.
std::optional<Lattice::Furthest> Lattice::furthest(const Smooth& target, double direction,
                                                   double cutoff, double width, double end) {
  explore([cutoff] { return cutoff; }, kSlowerForAll * quick_);
  std::multimap<double, Spot> outermost;
  for (Spot& vertex : vertices_above(cutoff)) {
    if (target.slow() == Smooth::Slow::values) break;
    const double value = target.value_at(vertex.point);
    if (!std::isnan(value)) outermost.emplace(-direction * value, std::move(vertex));
  }
  if (outermost.empty()) return std::nullopt;
  Furthest best{-direction * outermost.begin()->first, outermost.begin()->second.point};
  std::vector<Spot> vertices;
  for (auto& entry : outermost) vertices.push_back(std::move(entry.second));
  Held held{{&target}, Vector::Constant(1, best.value)};
  // Each face is tried at the furthest value so far.
  sweep(vertices, held, cutoff + kAboveCutoff, [&](Spot& spot) {
    held.values[0] = follow(spot, held, cutoff, direction * width, end);
    best = {held.values[0], spot.point};
  });
  if (direction * (best.value - end) >= 0) best.value = direction * kInfinity;
  return best;
}

}  // namespace fisherlik
