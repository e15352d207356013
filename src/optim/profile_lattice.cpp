// Limits of a likelihood whose peaks or ridges lie along a lattice of creases.
#include "optim/profile.h"

namespace fisherlik {
namespace {

// In the point's own units, which are about the data's spread.
constexpr double kEndlessEdge = 1e5;
constexpr double kSoaring = 30;  // times the slope at the maximum
// A ridge is looked for at these multiples of a limit's own distance past it.
constexpr std::array kPastLimit{64.0, 16.0, 4.0, 1.0, 0.0};

}  // namespace

Lattice* Profile::lattice() {
  if (!lattice_) {
    std::optional<Creases> creases = surroundings_.lattice();
    const double ceiling = surroundings_.has_corners ? maximum_.value + kAboveMaximum : kInfinity;
    lattice_ = creases ? std::make_shared<Lattice>(objective_, std::move(*creases), maximum_.point,
                                                   ceiling)
                       : nullptr;
  }
  return lattice_->get();
}

std::optional<double> Profile::by_lattice(const Smooth& target, double direction, double goal,
                                          double far) {
  if (lattice() == nullptr || !lattice()->is_sharp()) return std::nullopt;
  const Evaluation centre = target.at(origin_.point);
  const double width = width_of(centre);
  if (!(width > 0)) return std::nullopt;
  const std::optional<Lattice::Furthest> furthest = lattice()->furthest(
      target, direction, maximum_.value - goal * goal / 2, width, centre.value + direction * far);
  if (!furthest) return std::nullopt;
  const double limit = furthest->value;
  if (std::isinf(limit) || is_beside_pole(target, furthest->point)) return direction * kInfinity;
  // A function can level off along an endless edge, as a ratio does.
  if ((furthest->point - maximum_.point).norm() > kEndlessEdge) return limit;
  // An edge that is lost within the goal, where the function soars, has come to its pole.
  const Evaluation end = objective_.at(furthest->point);
  if (is_well_within(end, goal) && abs(limit - centre.value) > kFarForOnePeak * goal * width &&
      !(target.at(end.point).gradient.norm() < kSoaring * centre.gradient.norm()))
    return direction * kInfinity;
  // A censored row bends the likelihood the other way, so a limit can lie off the lattice.
  std::optional<Evaluation> beyond =
      best_in(objective_, {&target}, Vector::Constant(1, limit), end, kKeepingCreases);
  if (!is_well_within(beyond, goal)) beyond = reaching_past(target, direction, goal, limit);
  if (!beyond) return limit;
  const double walked = by_walks(target, direction, goal, far, std::move(*beyond));
  return direction * (walked - limit) < 0 ? limit : walked;
}

// A point within the goal, on a ridge that runs out along the lattice.
std::optional<Evaluation> Profile::on_ridge_past(const Smooth& target, double goal, double limit) {
  const double cutoff = maximum_.value - goal * goal / 2;
  if (lattice() == nullptr || !lattice()->has_ridge_above(cutoff)) return std::nullopt;
  const double distance = limit - target.value_at(origin_.point);
  for (const double further : kPastLimit) {
    std::optional<Evaluation> found =
        best_on_lattice({&target}, Vector::Constant(1, limit + further * distance), cutoff);
    if (is_well_within(found, goal)) return found;
  }
  return std::nullopt;
}

}  // namespace fisherlik
