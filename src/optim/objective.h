// All that the solver and the profiler know of a likelihood.
#pragma once

#include "math/evaluation.h"

namespace fisherlik {

struct Box {
  Vector lower;
  Vector upper;

  explicit Box(Index size = 0)
      : lower(Vector::Constant(size, -kInfinity)), upper(Vector::Constant(size, kInfinity)) {}

  Vector clamp(const Vector& point) const { return point.cwiseMax(lower).cwiseMin(upper); }
  bool touches(const Vector& point, Index i) const {
    return point[i] <= lower[i] || point[i] >= upper[i];
  }
  bool contains(const Vector& point) const { return clamp(point) == point; }
};

// A function with two derivatives. Outside its domain the evaluation is not finite.
class Smooth {
 public:
  virtual ~Smooth() = default;
  virtual Evaluation at(const Vector& point) const = 0;
  // The value may exist where the derivatives do not.
  virtual double value_at(const Vector& point) const { return at(point).value; }
  // What would keep a user waiting, if it were asked for thousands of times.
  enum class Slow { nothing, derivatives, values };
  virtual Slow slow() const { return Slow::nothing; }
  // If it is one parameter among others: the point with this value, and those as they are.
  virtual std::optional<Vector> changed_alone(const Vector& /*point*/, double /*value*/) const {
    return std::nullopt;
  }
};

inline constexpr double kLeastSoftness = 1e-10;

class Objective : public Smooth {
 public:
  virtual const Box& box() const = 0;
  // Whether the slope along this coordinate can jump.
  virtual bool kinked(Index) const { return false; }

  // Whether it can end at a finite height, away from the bounds.
  virtual bool has_walls() const { return false; }

  // Whether the slope can jump along creases that follow no coordinate. If so, at() rounds them off
  // by kLeastSoftness, and softened() by any amount.
  virtual bool creased() const { return false; }
  virtual Evaluation softened(const Vector& point, double) const { return at(point); }

  // Called with a point on which a result rests. An objective that only stands in for the true one
  // compares the two there, and throws if they differ. With `height_only`, no digits rest on it.
  virtual void confirm(const Vector& /*point*/, bool /*height_only*/) const {}

  // The box with each kinked coordinate held where it is.
  Box smooth_box(const Vector& point) const;
};

// The same objective within other bounds.
class Boxed : public Objective {
 public:
  explicit Boxed(const Objective& objective) : objective_(objective), box_(objective.box()) {}
  Boxed(const Objective& objective, Box box) : objective_(objective), box_(std::move(box)) {}

  Boxed& confine(Index i, double lower, double upper) {
    box_.lower[i] = lower;
    box_.upper[i] = upper;
    return *this;
  }

  Evaluation at(const Vector& point) const override { return objective_.at(point); }
  const Box& box() const override { return box_; }
  bool kinked(Index i) const override { return objective_.kinked(i); }
  double value_at(const Vector& point) const override { return objective_.value_at(point); }
  bool has_walls() const override { return objective_.has_walls(); }
  bool creased() const override { return objective_.creased(); }
  Evaluation softened(const Vector& point, double softness) const override {
    return objective_.softened(point, softness);
  }

 private:
  const Objective& objective_;
  Box box_;
};

// to.value - from.value, in deviance form. In a large sample the two values share most of their
// digits, and the derivatives at both ends then give the difference more exactly than they do.
double rise(const Evaluation& from, const Evaluation& to);

}  // namespace fisherlik
