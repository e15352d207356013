#include "optim/on_creases.h"

#include <numeric>

namespace fisherlik {
namespace {

constexpr int kMostPinningSteps = 30;
// A step of this share of the point leaves only rounding.
constexpr double kLastPinningStep = 1e-11;
// Creases that meet further away than this, for each unit that one of them moves, are parallel.
constexpr double kParallelCreases = 1e9;

}  // namespace

bool visit_parts(const Face& face, std::size_t first, std::size_t most,
                 const std::function<bool(const Face&)>& visit) {
  if (!visit(face)) return false;
  for (std::size_t k = first; most > 0 && k < face.size(); ++k) {
    Face part = face;
    part.erase(part.begin() + static_cast<Index>(k));
    if (!visit_parts(part, k, most - 1, visit)) return false;
  }
  return true;
}

OnCreases::OnCreases(const Objective& objective, const Creases& creases, const Face& face,
                     const Held& held, Vector start)
    : objective_(objective),
      creases_(creases),
      face_(face),
      held_(held),
      start_(std::move(start)),
      pinned_(start_.size()) {
  std::iota(pinned_.begin(), pinned_.end(), 0);
  const Index width = creases.normals.rows();
  const auto equations = static_cast<Index>(face.size() + held.targets.size());
  if (width < equations && equations < start_.size()) {
    Vector pull = Vector::Zero(start_.size());
    for (const Smooth* target : held.targets) {
      if (const Evaluation there = target->at(start_); there.finite())
        pull += there.gradient.normalized().cwiseAbs();
    }
    std::stable_sort(pinned_.begin() + width, pinned_.end(),
                     [&](Index a, Index b) { return pull[a] > pull[b]; });
  }
  free_.assign(pinned_.begin() + equations, pinned_.end());
  pinned_.resize(equations);
  box_ = Box(static_cast<Index>(free_.size()));
  for (Index k = 0; k < box_.lower.size(); ++k) {
    box_.lower[k] = objective.box().lower[free_[k]];
    box_.upper[k] = objective.box().upper[free_[k]];
  }
}

Vector OnCreases::start() const {
  return Vector::NullaryExpr(box_.lower.size(), [this](Index k) { return start_[free_[k]]; });
}

double OnCreases::miss_at(const Vector& point) const {
  return Vector::NullaryExpr(
             held_.values.size(),
             [&](Index k) { return held_.targets[k]->value_at(point) - held_.values[k]; })
      .norm();
}

std::optional<OnCreases::Pinned> OnCreases::pinned_at(const Vector& free) const {
  const Index width = creases_.normals.rows();
  const auto size = static_cast<Index>(pinned_.size());
  const auto on = static_cast<Index>(face_.size());
  Pinned found{start_, std::vector<Evaluation>(held_.targets.size()), {}};
  for (Index k = 0; k < free.size(); ++k) found.point[free_[k]] = free[k];
  Matrix slopes = Matrix::Zero(size, size);
  Vector misses(size);
  Vector lengths = Vector::Ones(size);
  for (int step = 0; step < kMostPinningSteps; ++step) {
    for (Index j = 0; j < on; ++j) {
      slopes.row(j).head(width) = creases_.normals.col(face_[j]);
      misses[j] =
          creases_.places[face_[j]] - creases_.normals.col(face_[j]).dot(found.point.head(width));
    }
    for (Index j = on; j < size; ++j) {
      const Evaluation& target = found.targets[j - on] = held_.targets[j - on]->at(found.point);
      if (!target.finite()) return std::nullopt;
      for (Index k = 0; k < size; ++k) slopes(j, k) = target.gradient[pinned_[k]];
      misses[j] = held_.values[j - on] - target.value;
      lengths[j] = target.gradient.norm();
    }
    found.ways = inverse(slopes);
    if (!((found.ways * lengths.asDiagonal()).norm() < kParallelCreases)) return std::nullopt;
    const Vector move = times(found.ways, misses);
    const bool is_last = on == size || move.norm() <= kLastPinningStep * (1 + found.point.norm());
    const Vector from = found.point;
    // Once on the creases, a step that would jump over a target's pole is cut short.
    const double miss = is_last || misses.head(on).norm() > kLastPinningStep * (1 + from.norm())
                            ? kInfinity
                            : misses.tail(size - on).norm();
    for (int halvings = 0;; ++halvings) {
      if (halvings > kMostPinningSteps) return std::nullopt;
      for (Index k = 0; k < size; ++k)
        found.point[pinned_[k]] = from[pinned_[k]] + std::ldexp(move[k], -halvings);
      if (std::isinf(miss) || miss_at(found.point) < miss) break;
    }
    if (!is_last) continue;
    if (!objective_.box().contains(found.point)) return std::nullopt;
    return found;
  }
  return std::nullopt;
}

Evaluation OnCreases::at(const Vector& free) const {
  const std::optional<Pinned> pinned = pinned_at(free);
  if (!pinned) return {free};
  Evaluation whole = objective_.at(pinned->point);
  if (!whole.finite()) return {free};
  // The pinned coordinates make up for what the free ones do to each target.
  Matrix tangent = Matrix::Zero(start_.size(), free.size());
  for (Index k = 0; k < free.size(); ++k) tangent(free_[k], k) = 1;
  for (std::size_t t = 0; t < pinned->targets.size(); ++t) {
    const Evaluation& target = pinned->targets[t];
    const auto way = pinned->ways.col(static_cast<Index>(face_.size() + t));
    double tension = 0;
    for (Index j = 0; j < way.size(); ++j) {
      tension += way[j] * whole.gradient[pinned_[j]];
      for (Index k = 0; k < free.size(); ++k)
        tangent(pinned_[j], k) -= way[j] * target.gradient[free_[k]];
    }
    whole.hessian -= tension * target.hessian;
  }
  return {free, whole.value, transpose_times(tangent, whole.gradient),
          congruent(whole.hessian, tangent), whole.noise};
}

}  // namespace fisherlik
