#include "optim/profile.h"

#include "optim/trust_region.h"
#include "optim/walk.h"

namespace fisherlik {
namespace {

constexpr Effort kAlongThePath{1e-5, 200};
// Each search that does not settle has used all its steps, so these are what can take long.
constexpr int kMostUnsettled = 14;

struct Spring {
  const Smooth* target;
  double anchor;
  double stiffness;
};

class Tethered : public Objective {
 public:
  Tethered(const Objective& objective, const std::vector<Spring>& springs, const Evaluation& start)
      : objective_(objective), springs_(springs), start_(start) {}

  const Box& box() const override { return objective_.box(); }
  bool kinked(Index i) const override { return objective_.kinked(i); }

  bool creased() const override { return objective_.creased(); }

  Evaluation at(const Vector& point) const override {
    return tethered(point == start_.point ? start_ : objective_.at(point), point);
  }
  Evaluation softened(const Vector& point, double softness) const override {
    return tethered(objective_.softened(point, softness), point);
  }

 private:
  Evaluation tethered(Evaluation total, const Vector& point) const {
    if (!total.finite()) return total;
    for (const Spring& spring : springs_) {
      const Evaluation target = spring.target->at(point);
      if (!target.finite()) return {point};
      const double stretch = target.value - spring.anchor;
      const double tension = spring.stiffness * stretch;
      total.value -= tension * stretch / 2;
      total.gradient -= tension * target.gradient;
      total.hessian -= tension * target.hessian;
      total.hessian -=
          (spring.stiffness * target.gradient).lazyProduct(target.gradient.transpose());
      total.noise += abs(tension) * (target.noise + kEpsilon * abs(stretch));
    }
    return total;
  }

  const Objective& objective_;
  const std::vector<Spring>& springs_;
  const Evaluation& start_;
};

struct Rest {
  Evaluation at;
  bool settled;
  // On a plateau the solver could not find its way back, so the next search must not start here.
  bool stranded;
};

// A nuisance parameter that runs off to a limit still gives the profile's value.
Rest settle(const Objective& objective, const std::vector<Spring>& springs,
            const Evaluation& start) {
  const Solution rest = maximise(Tethered(objective, springs, start), start.point, kAlongThePath);
  Evaluation exact = objective.at(rest.at.point);
  bool settled = rest.stop == Stop::converged || rest.stop == Stop::flat;
  if (!settled && rest.stop != Stop::infeasible) {
    // In a huge sample, rounding can stop the solver when it is as near as the value needs.
    const double decrement = LocalModel(rest.at, objective.box()).decrement;
    settled = decrement < 1e-4 || (decrement < 0.01 && decrement * decrement < rest.at.noise);
  }
  settled = settled && exact.finite();
  return {std::move(exact), settled, rest.stop == Stop::flat};
}

}  // namespace

Profile::Profile(const Objective& objective, const Vector& maximum)
    : objective_(objective), maximum_(objective.at(maximum)) {}

double Profile::width_of(const Evaluation& target) const {
  // On a crease the curvature says nothing of the width.
  const LocalModel model(objective_.creased() ? objective_.softened(maximum_.point, 0.1) : maximum_,
                         objective_.smooth_box(maximum_.point));
  const Vector slopes = model.restrict(target.gradient);
  double width = model.whitener ? transpose_times(*model.whitener, slopes).norm() : 0;
  for (Index i = 0; i < target.gradient.size(); ++i) {
    if (model.whitener && std::count(model.free.begin(), model.free.end(), i) > 0) continue;
    const double firmness = abs(maximum_.gradient[i]) + sqrt(abs(maximum_.hessian(i, i)));
    width += abs(target.gradient[i]) / firmness;
  }
  if (width == 0 && model.whitener) {
    width = congruent(model.restrict(target.hessian), *model.whitener).norm();
  }
  // At an asymptote the standard error is huge, and says nothing about the walls nearby.
  const double cap =
      target.gradient.cwiseAbs().dot((maximum_.point.cwiseAbs().array() + 1).matrix());
  return cap > 1e-30 * smaller(width, 1) ? smaller(width, cap) : width;
}

void Profile::note(const Evaluation& visited) {
  if (rise(higher_ ? *higher_ : maximum_, visited) > 1e-6 + maximum_.noise) higher_ = visited;
}

double Profile::limit(const Smooth& target, double direction, double goal,
                      const Statistic& statistic, double far) {
  const Evaluation centre = target.at(maximum_.point);
  if (!centre.finite()) return kNaN;
  const double width = width_of(centre);
  if (width == 0) return centre.value;
  int unsettled = 0;
  std::optional<Vector> last;
  const auto visit = [&](const Evaluation& from, double anchor,
                         double stiffness) -> std::optional<Station> {
    if (unsettled > kMostUnsettled) return std::nullopt;
    Rest rest = settle(objective_, {{&target, centre.value + direction * anchor, stiffness}}, from);
    unsettled += rest.settled ? 0 : 1;
    if (!rest.at.finite()) return std::nullopt;
    note(rest.at);
    const double drop = -rise(maximum_, rest.at);
    const double distance = direction * (target.at(rest.at.point).value - centre.value);
    const double size = statistic(rest.at);
    // Far along a ridge, large terms cancel and leave only rounding.
    const bool swamped = rest.at.noise > 1e-5 * larger(drop, 1) + 100 * maximum_.noise;
    const bool on_path = rest.settled && drop > -1e-3 - maximum_.noise;
    if (swamped || std::isnan(size + distance) || (!on_path && size >= goal)) return std::nullopt;
    last = rest.at.point;
    return Station{rest.stranded ? from : rest.at, distance, stiffness * (anchor - distance), size,
                   on_path};
  };
  const double distance = walk_to_goal(visit, maximum_, {goal, width, centre.noise / 2, far});
  if (last) objective_.confirm(*last, !std::isfinite(distance));
  return centre.value + direction * distance;
}

// The method of multipliers: each round moves the anchors by what the springs gave way.
std::optional<Evaluation> Profile::best_at(const std::vector<const Smooth*>& targets,
                                           const Vector& values, const Evaluation& start) {
  std::vector<Spring> springs;
  Vector widths(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    widths[k] = width_of(targets[k]->at(maximum_.point));
    springs.push_back({targets[k], values[k], 1e4 / (widths[k] * widths[k])});
  }
  std::optional<Evaluation> at = start;
  double last_gap = kInfinity;
  for (int round = 0; round < 30; ++round) {
    Rest rest = settle(objective_, springs, *at);
    if (!rest.settled) return std::nullopt;
    at = std::move(rest.at);
    Vector misses(values.size());
    double gap = 0;
    for (Index k = 0; k < values.size(); ++k) {
      misses[k] = values[k] - targets[k]->at(at->point).value;
      gap = larger(gap, abs(misses[k]) / (widths[k] + 4e10 * kEpsilon * abs(values[k])));
    }
    if (gap < 1e-10) {
      note(*at);
      return at;
    }
    const double stiffening = gap > last_gap / 30 ? 100 : 1;
    for (Index k = 0; k < values.size(); ++k) {
      springs[k].anchor = values[k] + (springs[k].anchor - values[k] + misses[k]) / stiffening;
      springs[k].stiffness *= stiffening;
    }
    last_gap = gap;
  }
  return std::nullopt;
}

}  // namespace fisherlik
