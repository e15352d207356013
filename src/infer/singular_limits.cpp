#include "infer/singular_limits.h"

#include "fit/errors.h"

namespace fisherlik {
namespace {

// A target whose slope would take it this many times as far as it goes is no guide to its own
// scale.
constexpr double kOvershoot = 5;
// Each coordinate's limits cost two walks.
constexpr Index kMostCoordinatesTried = 20;
// Of the way from the maximum to a coordinate's limit, the first of these with a finite target.
constexpr std::array kSharesOfWay{0.5, 0.9, 0.99, 0.999};

class Coordinate : public Smooth {
 public:
  explicit Coordinate(Index which) : which_(which) {}
  Evaluation at(const Vector& point) const override {
    return {point, point[which_], Vector::Unit(point.size(), which_),
            Matrix::Zero(point.size(), point.size())};
  }

 private:
  Index which_;
};

// A target with no derivatives in the coordinates that a box holds.
class OnFace : public Smooth {
 public:
  OnFace(const Smooth& target, const Box& box) : target_(target), box_(box) {}
  Evaluation at(const Vector& point) const override {
    Evaluation here = target_.at(point);
    for (Index i = 0; i < here.gradient.size(); ++i) {
      if (box_.lower[i] < box_.upper[i]) continue;
      here.gradient[i] = 0;
      here.hessian.row(i).setZero();
      here.hessian.col(i).setZero();
    }
    here.noise = here.usual_noise();
    return here;
  }
  Slow slow() const override { return target_.slow(); }

 private:
  const Smooth& target_;
  const Box& box_;
};

double limit_on_face(const Model& model, const Vector& maximum, const Smooth& target,
                     double direction, double goal, double far) {
  Boxed face(model);
  for (Index i = 0; i < maximum.size(); ++i) {
    if (model.box().touches(maximum, i)) face.confine(i, maximum[i], maximum[i]);
  }
  return Profile(face, maximum).ratio_limit(OnFace(target, face.box()), direction, goal, far);
}

// Of the points where a coordinate has a limit, that at which the target has gone furthest.
std::optional<Vector> furthest_landmark(const Model& model, Profile& profile, const Smooth& target,
                                        double direction, double goal, bool only_bounds) {
  const Vector& maximum = profile.maximum().point;
  std::optional<Vector> best;
  double furthest = -kInfinity;
  for (Index i = 0; i < maximum.size(); ++i) {
    const bool on_bound = model.box().touches(maximum, i);
    if (!on_bound && (only_bounds || maximum.size() > kMostCoordinatesTried)) continue;
    const Coordinate coordinate(i);
    const double own = goal * sqrt(design_effect(model, profile.maximum(), coordinate));
    for (const double way : {-1.0, 1.0}) {
      if (maximum[i] == (way < 0 ? model.box().lower[i] : model.box().upper[i])) continue;
      std::optional<Vector> point = profile.point_at_limit(coordinate, way, own);
      const double value = point ? direction * target.value_at(*point) : kNaN;
      if (!(value > furthest) && (best || std::isnan(value))) continue;
      furthest = value;
      best = std::move(point);
    }
  }
  return best;
}

}  // namespace

bool rests_on_a_share(const Family& family, Inversion& inversion) {
  if (family.share_of == ShareOf::nothing && family.components == 1) return false;
  const Vector& maximum = inversion.profile().maximum().point;
  for (Index i = 0; i < maximum.size(); ++i) {
    if (inversion.model().box().touches(maximum, i)) return true;
  }
  return false;
}

double singular_limit(const Family& family, Inversion& inversion, const Smooth& target, double goal,
                      double far) {
  Profile& profile = inversion.profile();
  const Model& model = inversion.model();
  const Vector& maximum = profile.maximum().point;
  const Evaluation centre = target.at(maximum);
  const bool infinite = std::isinf(centre.value);
  if (infinite && centre.value * goal > 0) return centre.value;
  if (inversion.kind() != TestKind::ratio || !(infinite || rests_on_a_share(family, inversion)))
    return inversion.limit(target, goal, far);

  const double direction = goal < 0 ? -1 : 1;
  const std::optional<Vector> landmark =
      furthest_landmark(model, profile, target, direction, abs(goal), !infinite);
  if (!landmark) return kNaN;
  const double there = target.value_at(*landmark);
  if (there == direction * kInfinity) return there;
  const double change = there - centre.value;
  const double by_slope = infinite ? kInfinity : centre.gradient.dot(*landmark - maximum);
  if (!infinite && std::isfinite(change) && abs(by_slope) < kOvershoot * abs(change) + 1)
    return inversion.limit(target, goal, far);
  if (!infinite && direction * change < 0) {
    return limit_on_face(model, maximum, target, direction,
                         abs(goal) * sqrt(design_effect(model, profile.maximum(), target)), far);
  }
  for (const double share : kSharesOfWay) {
    const Vector origin = maximum + share * (*landmark - maximum);
    const Evaluation start = target.at(origin);
    const double effect = model.sampling_variance() && start.finite()
                              ? Errors(model, profile.maximum()).design_effect(start.gradient)
                              : 1;
    const double own = abs(goal) * sqrt(effect);
    if (start.finite() && profile.root_at(model.at(origin)) < own)
      return profile.ratio_limit_from(origin, target, direction, own, far);
  }
  return kNaN;
}

}  // namespace fisherlik
