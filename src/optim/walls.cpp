#include "optim/walls.h"

#include "optim/curvature.h"

namespace fisherlik {
namespace {

// A stalled climb is within this share of a coordinate's size of the wall that stopped it.
constexpr double kTouching = 1e-9;
// The wall's slopes are taken over this share of each coordinate's size.
constexpr double kAlongWall = 1e-5;
// It is looked for up to this many sizes from where it was expected.
constexpr double kFurthestWall = 1e3;
// Those slopes hold about ten digits, and a smooth wall needs few steps.
constexpr Effort kOnWall{1e-6, 40};
// Each further wall multiplies the work. Past this many values the search gives up.
constexpr int kMostValues = 30000;

double size_of(const Vector& point, Index i) { return larger(abs(point[i]), 1); }

// The objective with coordinate `across` at its last finite value in `direction`. That coordinate
// of a point is not used.
class OnWall : public Objective {
 public:
  OnWall(const Objective& objective, const Evaluation& start, Index across, double direction)
      : objective_(objective),
        box_(objective.box()),
        across_(across),
        direction_(direction),
        floor_(cliff_below(start.value)),
        last_(start.point),
        slopes_(Vector::Zero(start.point.size())) {
    box_.lower[across] = box_.upper[across] = start.point[across];
  }

  const Box& box() const override { return box_; }
  bool has_walls() const override { return true; }
  double value_at(const Vector& point) const override {
    const std::optional<Vector> there = onto_wall(point);
    return there ? objective_.value_at(*there) : kNaN;
  }

  Evaluation at(const Vector& point) const override {
    const std::optional<Vector> there = onto_wall(point);
    const Evaluation plain = there ? objective_.at(*there) : Evaluation{};
    if (!plain.finite()) return {point};
    last_ = *there;
    const Index size = point.size();
    Matrix moves = Matrix::Identity(size, size);
    Vector bends = Vector::Zero(size);
    for (Index i = 0; i < size; ++i) {
      if (box_.lower[i] == box_.upper[i]) continue;
      const double step = kAlongWall * size_of(point, i);
      const auto shift = [&](double side) {
        const Vector beside = last_ + side * step * Vector::Unit(size, i);
        const std::optional<Vector> found = beside[i] < box_.lower[i] || beside[i] > box_.upper[i]
                                                ? std::nullopt
                                                : onto_wall(beside);
        return found ? (*found)[across_] - last_[across_] : kNaN;
      };
      const double up = shift(1);
      const double down = shift(-1);
      slopes_[i] = (std::isnan(up) ? -down : std::isnan(down) ? up : (up - down) / 2) / step;
      if (std::isnan(slopes_[i])) slopes_[i] = 0;
      if (!std::isnan(up + down)) bends[i] = (up + down) / (step * step);
    }
    moves.row(across_) = slopes_;
    Matrix hessian = congruent(plain.hessian, moves);
    hessian.diagonal() += plain.gradient[across_] * bends;
    const double doubt = 4 * kEpsilon * size_of(last_, across_) * abs(plain.gradient[across_]);
    return {point, plain.value, transpose_times(moves, plain.gradient), hessian,
            plain.noise + doubt};
  }

  std::optional<Vector> onto_wall(Vector point) const {
    if (ration_ <= 0) return std::nullopt;
    point[across_] = last_[across_];
    const double guess = last_[across_] + slopes_.dot(point - last_);
    const auto is_inside = [&](double place) {
      point[across_] = place;
      return --ration_ > 0 && objective_.box().contains(point) &&
             objective_.value_at(point) > floor_;
    };
    const double size = size_of(last_, across_);
    const bool starts_inside = is_inside(guess);
    double near = guess;
    double step = (starts_inside ? direction_ : -direction_) * 4 * kEpsilon * size;
    for (; is_inside(near + step) == starts_inside; step *= 16) {
      if (abs(step) > kFurthestWall * size) return std::nullopt;
      near += step;
    }
    double inner = starts_inside ? near : near + step;
    double outer = starts_inside ? near + step : near;
    while (abs(outer - inner) > kEpsilon * larger(abs(inner), size)) {
      const double middle = inner / 2 + outer / 2;
      (is_inside(middle) ? inner : outer) = middle;
    }
    point[across_] = inner;
    return ration_ > 0 ? std::optional(point) : std::nullopt;
  }

 private:
  const Objective& objective_;
  Box box_;
  Index across_;
  double direction_;
  double floor_;
  mutable int ration_ = kMostValues;
  mutable Vector last_;
  mutable Vector slopes_;
};

}  // namespace

Solution maximise_along_wall(const Objective& objective, const Solution& stalled,
                             const Effort& effort) {
  const Evaluation& start = stalled.at;
  const Index size = start.point.size();
  for (Index k = 0; k < 2 * size; ++k) {
    const Index across = k / 2;
    const double direction = k % 2 == 0 ? 1 : -1;
    const Vector step =
        direction * kTouching * size_of(start.point, across) * Vector::Unit(size, across);
    // Where a parameter overflows, a function that has long been level ends too.
    if (has_no_effect(start, across) || !objective.box().contains(start.point + step) ||
        objective.value_at(start.point + step) > cliff_below(start.value))
      continue;
    const OnWall wall(objective, start, across, direction);
    const Solution along = maximise(
        wall, start.point, {larger(effort.tolerance, kOnWall.tolerance), kOnWall.most_steps});
    const std::optional<Vector> there =
        along.at.finite() ? wall.onto_wall(along.at.point) : std::nullopt;
    Evaluation best = there ? objective.at(*there) : Evaluation{};
    if (!best.finite() || best.value < start.value - start.noise) return stalled;
    const bool pressed = direction * best.gradient[across] > 0 && !has_no_effect(best, across);
    const bool settled = along.stop == Stop::converged || along.stop == Stop::on_wall;
    return {std::move(best), settled && pressed ? Stop::on_wall : Stop::stalled};
  }
  return stalled;
}

}  // namespace fisherlik
