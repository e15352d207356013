#include "math/cone.h"

#include <cmath>

#include "base/threads.h"

namespace fisherlik {

ConeSearch::ConeSearch(Vector target)
    : target_(std::move(target)),
      q_(target_.size(), target_.size()),
      r_(Matrix::Zero(target_.size(), target_.size())),
      multipliers_(target_.size()) {}

// Projecting twice leaves it orthogonal to working precision, however short it is.
Vector ConeSearch::residual() const {
  Vector rest = target_;
  for (int pass = 0; pass < 2; ++pass) {
    for (Index k = 0; k < active_; ++k) rest -= q_.col(k).dot(rest) * q_.col(k);
  }
  return rest;
}

bool ConeSearch::activate(std::size_t generator) {
  Vector rest = generators_[generator];
  r_.col(active_).setZero();
  for (int pass = 0; pass < 2; ++pass) {
    for (Index k = 0; k < active_; ++k) {
      const double shared = q_.col(k).dot(rest);
      r_(k, active_) += shared;
      rest -= shared * q_.col(k);
    }
  }
  const double length = rest.norm();
  if (!(length > 0)) return false;
  r_(active_, active_) = length;
  q_.col(active_) = rest / length;
  multipliers_[active_++] = 0;
  return true;
}

// Rotations make r_ triangular again.
void ConeSearch::deactivate(Index position) {
  --active_;
  for (Index k = position; k < active_; ++k) {
    r_.col(k) = r_.col(k + 1);
    multipliers_[k] = multipliers_[k + 1];
  }
  for (Index k = position; k < active_; ++k) {
    const double length = std::hypot(r_(k, k), r_(k + 1, k));
    const double cosine = r_(k, k) / length;
    const double sine = r_(k + 1, k) / length;
    const auto rotate = [&](double& a, double& b) {
      const double first = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = first;
    };
    for (Index j = k; j < active_; ++j) rotate(r_(k, j), r_(k + 1, j));
    for (Index i = 0; i < q_.rows(); ++i) rotate(q_(i, k), q_(i, k + 1));
  }
}

// Moves toward the best multipliers for the active set, dropping each that reaches zero on the way.
void ConeSearch::settle() {
  while (active_ > 0) {
    Vector best(active_);
    for (Index k = 0; k < active_; ++k) best[k] = -q_.col(k).dot(target_);
    for (Index k = active_ - 1; k >= 0; --k) {
      best[k] /= r_(k, k);
      best.head(k) -= best[k] * r_.col(k).head(k);
    }
    double share = 1;
    Index blocking = -1;
    for (Index k = 0; k < active_; ++k) {
      if (best[k] >= 0 || multipliers_[k] / (multipliers_[k] - best[k]) > share) continue;
      share = multipliers_[k] / (multipliers_[k] - best[k]);
      blocking = k;
    }
    multipliers_.head(active_) += share * (best - multipliers_.head(active_));
    if (blocking < 0) return;
    deactivate(blocking);
  }
}

std::optional<Vector> ConeSearch::direction() {
  // Only rounding could make it cycle, and a direction that could not be confirmed is none.
  for (Index step = 0; step < 200 + 50 * target_.size(); ++step) {
    check_interrupt();
    Vector rest = residual();
    const double length = rest.norm();
    if (active_ == target_.size() || !(length > 1e-13 * target_.norm())) break;
    rest /= length;
    std::size_t worst = 0;
    double lowest = 0;
    for (std::size_t i = 0; i < generators_.size(); ++i) {
      const double along = generators_[i].dot(rest);
      if (along < lowest) worst = i;
      lowest = std::min(lowest, along);
    }
    if (lowest >= -kSlack) return rest;
    if (!activate(worst)) break;
    settle();
  }
  return std::nullopt;
}

}  // namespace fisherlik
