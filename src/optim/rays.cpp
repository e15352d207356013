#include "optim/rays.h"

#include <algorithm>

#include "base/threads.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A ray that is inside this many widths out is taken to stay so.
constexpr double kLongestRay = 1e15;
// The best direction is found to this angle.
constexpr double kAnglePrecision = 1e-9;
// A round that gains less than this share of the way so far has gained nothing.
constexpr double kNoGain = 1e-8;
// Each round looks again from this share of the way to the best point, which follows a curved
// region.
constexpr double kAdvance = 0.7;
constexpr int kMostRounds = 12;
constexpr int kMostTrialsEach = 150;  // of a round's simplex, for each dimension

class Rays {
 public:
  Rays(const Region& region, const std::function<double(const Vector&)>& function)
      : region_(region), function_(function) {}

  Vector along(const Vector& centre, const Vector& way, double length) const {
    return region_.box.clamp(centre + times(region_.axes, way.normalized()) * length);
  }

  // The function where this ray leaves the region: by false position, with Illinois's safeguard.
  double at_end(const Vector& centre, double centre_margin, const Vector& way) {
    check_interrupt();
    const auto margin_at = [&](double length) {
      return region_.margin(along(centre, way, length));
    };
    double inner = 0;
    double inner_margin = centre_margin;
    double outer = last_length_;
    double outer_margin = margin_at(outer);
    while (outer_margin > 0 && inner < kLongestRay) {
      inner = outer;
      inner_margin = outer_margin;
      outer = 1.1 * inner * larger(inner / last_length_, 1);
      outer_margin = margin_at(outer);
    }
    int side = 0;
    for (int i = 0; i < 100 && !(outer_margin > 0) && outer - inner > region_.precision * outer;
         ++i) {
      const double share = inner_margin / (inner_margin - outer_margin);
      const double next =
          inner +
          (outer - inner) * (share > 0 && i % 4 < 3 ? std::clamp(share, 1e-4, 1 - 1e-4) : 0.5);
      const double margin = margin_at(next);
      const int now = margin > 0 ? 1 : -1;
      (now > 0 ? inner : outer) = next;
      (now > 0 ? inner_margin : outer_margin) = margin;
      if (now == side) (now > 0 ? outer_margin : inner_margin) /= 2;
      side = now;
    }
    if (inner > 0 && inner < kLongestRay) last_length_ = inner;
    const Vector point = along(centre, way, inner);
    const double value = function_(point);
    undefined = undefined || std::isnan(value);
    if (value > best.value) {
      best = {point, value};
      best.endless = inner >= kLongestRay && value > 1.5 * function_(along(centre, way, inner / 4));
      best_way = way.normalized();
    }
    return std::isnan(value) ? -kInfinity : value;
  }

  Reach best;
  Vector best_way;
  bool undefined = false;

 private:
  const Region& region_;
  const std::function<double(const Vector&)>& function_;
  double last_length_ = 1;
};

// Nelder and Mead's simplex, climbing from zero. The function itself keeps the best that it met.
void climb_simplex(const std::function<double(const Vector&)>& height, Index size, double enough) {
  using Vertex = std::pair<double, Vector>;
  const auto vertex = [&](const Vector& at) { return Vertex{height(at), at}; };
  std::vector<Vertex> simplex{vertex(Vector::Zero(size))};
  for (Index k = 0; k < size; ++k) simplex.push_back(vertex(Vector::Unit(size, k) / 2));
  for (Index trial = 0; trial < kMostTrialsEach * size; ++trial) {
    std::stable_sort(simplex.begin(), simplex.end(),
                     [](const Vertex& a, const Vertex& b) { return a.first > b.first; });
    const Vertex& best = simplex.front();
    Vertex& worst = simplex.back();
    if (best.first >= enough || (worst.second - best.second).norm() < kAnglePrecision) return;
    Vector centre = Vector::Zero(size);
    for (Index k = 0; k < size; ++k) centre += simplex[k].second / static_cast<double>(size);
    const auto beyond = [&](double share) {
      return vertex(centre + (centre - worst.second) * share);
    };
    Vertex next = beyond(1);
    if (next.first > best.first) {
      Vertex further = beyond(2);
      if (further.first > next.first) next = std::move(further);
    } else if (next.first <= simplex[size - 1].first) {
      next = beyond(next.first > worst.first ? 0.5 : -0.5);
    }
    if (next.first > worst.first) {
      worst = std::move(next);
    } else {
      for (Index k = 1; k <= size; ++k) simplex[k] = vertex((simplex[k].second + best.second) / 2);
    }
  }
}

}  // namespace

Matrix axes_around(const Evaluation& at, const Box& box) {
  const Index size = at.point.size();
  const LocalModel local(at, box);
  Matrix axes = Matrix::Zero(size, size);
  for (Index i = 0; i < size; ++i) {
    const double firmness = abs(at.gradient[i]) + sqrt(abs(at.hessian(i, i)));
    axes(i, i) = 1 / larger(firmness, 1 / (abs(at.point[i]) + 1));
  }
  for (Index k = 0; local.whitener && k < local.whitener->cols(); ++k)
    axes.col(local.free[k]) = local.moved(Vector::Zero(size), local.whitener->col(k));
  return axes;
}

Reach greatest_in(const Region& region, const std::function<double(const Vector&)>& function,
                  const Vector& from, double enough) {
  const Index size = from.size();
  Rays rays(region, function);
  Vector centre = from;
  double margin = region.margin(centre);
  const double first = function(from);
  rays.best = {from, first};
  rays.best_way = Vector::Unit(size, 0);
  for (int round = 0, idle = 0; round < kMostRounds && margin > 0 && !rays.undefined; ++round) {
    const double before = rays.best.value;
    for (Index k = 0; k < 2 * size; ++k)
      rays.at_end(centre, margin, Vector::Unit(size, k / 2) * (k % 2 == 0 ? 1 : -1));
    // Directions are steps across the best one, by the reflection that takes an axis to it.
    const Vector way = rays.best_way;
    const Vector mirror =
        (way + std::copysign(1, way[size - 1]) * Vector::Unit(size, size - 1)).normalized();
    const auto height = [&](const Vector& across) {
      Vector step = Vector::Zero(size);
      step.head(size - 1) = across;
      return rays.at_end(centre, margin, way + step - 2 * mirror.dot(step) * mirror);
    };
    if (size > 1) climb_simplex(height, size - 1, enough);
    idle = rays.best.value - before <= kNoGain * (before - first) ? idle + 1 : 0;
    if (idle == 2 || rays.best.value >= enough || rays.best.endless) {
      rays.best.settled = !rays.undefined;
      break;
    }
    const Vector nearer = centre + kAdvance * (rays.best.point - centre);
    if (const double there = region.margin(nearer); there > 0) {
      centre = nearer;
      margin = there;
    }
  }
  return rays.best;
}

}  // namespace fisherlik
