#include "solve/profile.h"

#include "solve/trust_region.h"

namespace fisherlik {
namespace {

constexpr Effort kAlongThePath{1e-5, 200};
// Stiff enough to follow a profile that is not concave, soft enough for a curved target.
constexpr double kStiffness = 30;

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

  Evaluation at(const Vector& point) const override {
    Evaluation total = point == start_.point ? start_ : objective_.at(point);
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

 private:
  const Objective& objective_;
  const std::vector<Spring>& springs_;
  const Evaluation& start_;
};

// A nuisance parameter that runs off to a limit still gives the profile's value.
std::optional<Evaluation> settle(const Objective& objective, const std::vector<Spring>& springs,
                                 const Evaluation& start) {
  const Solution rest = maximise(Tethered(objective, springs, start), start.point, kAlongThePath);
  if (rest.stop == Stop::infeasible) return std::nullopt;
  if (rest.stop != Stop::converged && rest.stop != Stop::flat) {
    // In a huge sample, rounding can stop the solver when it is as near as the value needs.
    const double decrement = LocalModel(rest.at, objective.box()).decrement;
    if (!(decrement < 1e-4 || (decrement < 0.01 && decrement * decrement < rest.at.noise)))
      return std::nullopt;
  }
  Evaluation exact = objective.at(rest.at.point);
  if (!exact.finite()) return std::nullopt;
  return exact;
}

// A point on the profile. Distances and tensions are positive away from the maximum.
struct Station {
  Evaluation at;
  double distance = 0;
  double tension = 0;
  double statistic = 0;

  // Where a spring of this stiffness would have to be anchored to hold it.
  double anchor(double stiffness) const { return distance + tension / stiffness; }
};

// Walks one way along a target's profile until a statistic reaches its goal.
class Walk {
 public:
  using Visit =
      std::function<std::optional<Station>(const Station& from, double anchor, double stiffness)>;

  Walk(Visit visit, const Evaluation& maximum, double width, double goal, double resolution)
      : visit_(std::move(visit)),
        inside_{maximum},
        latest_(inside_),
        before_(inside_),
        width_(width),
        goal_(goal),
        resolution_(resolution) {}

  double distance_to_goal(double far) {
    // The last rise in the statistic, over what it still lacks, while the distance was multiplying.
    double progress = kInfinity;
    for (int i = 0; i < 200; ++i) {
      const double stiffness = kStiffness / (width_ * width_);
      std::optional<Station> next = step(stiffness);
      if (!next) return progress < 1e-2 && !outside_ ? kInfinity : kNaN;
      if (next->statistic < goal_ && !outside_) {
        const double advance = next->distance - inside_.distance;
        // The target is at the end of its range: pulling harder no longer moves it.
        if (i > 0 && advance <= 1e-11 * next->distance &&
            next->anchor(stiffness) > 2 * next->distance) {
          return next->distance;
        }
        if (advance > inside_.distance / 2) {
          progress = abs(next->statistic - inside_.statistic) /
                     smaller(next->statistic, goal_ - next->statistic);
        }
        if (progress < 1e-4 || next->distance > far) return kInfinity;
      }
      record(std::move(*next));
      if (const std::optional<double> answer = conclusion()) return *answer;
    }
    return kNaN;
  }

 private:
  // If the solver cannot settle, tries again nearer to the last good station.
  std::optional<Station> step(double stiffness) const {
    double anchor = next_anchor(stiffness);
    for (int attempt = 0; attempt < 12; ++attempt) {
      std::optional<Station> next = visit_(attempt == 0 ? latest_ : inside_, anchor, stiffness);
      if (next) return next;
      anchor = (anchor + inside_.anchor(stiffness)) / 2;
    }
    return std::nullopt;
  }

  double next_anchor(double stiffness) const {
    if (!started_) return goal_ * width_ * (1 + 1 / kStiffness);
    const double from = latest_.anchor(stiffness);
    const double secant = from + (goal_ - latest_.statistic) * (from - before_.anchor(stiffness)) /
                                     (latest_.statistic - before_.statistic);
    const double near = inside_.anchor(stiffness);
    if (!outside_) return secant > near ? smaller(secant, 3 * near) : 3 * near;
    const double beyond = outside_->anchor(stiffness);
    return secant > near && secant < beyond && slow_steps_ < 2 ? secant : (near + beyond) / 2;
  }

  void record(Station next) {
    started_ = true;
    near_misses_ = abs(next.statistic - goal_) < 1e-4 * goal_ ? near_misses_ + 1 : 0;
    const bool slow = abs(next.statistic - goal_) > abs(latest_.statistic - goal_) / 2;
    slow_steps_ = slow && slow_steps_ < 2 ? slow_steps_ + 1 : 0;
    // The spring keeps pace with the profile's own scale, which may change by orders of magnitude.
    const double local = goal_ / next.tension;
    if (next.distance > 0 && local > 0) {
      width_ = smaller(smaller(local, next.distance), outside_ ? width_ : 4 * width_);
      if (next.statistic > goal_)
        width_ = smaller(local * next.statistic * next.statistic / goal_, next.distance);
    }
    before_ = std::move(latest_);
    latest_ = std::move(next);
    if (latest_.statistic < goal_) {
      inside_ = latest_;
    } else {
      outside_ = latest_;
    }
  }

  std::optional<double> conclusion() const {
    const double miss = goal_ - latest_.statistic;
    const double slope =
        (latest_.distance - before_.distance) / (latest_.statistic - before_.statistic);
    // The secant's error is about the product of the last two misses.
    const double error = abs(miss * (goal_ - before_.statistic));
    // Only rounding in the statistic can keep the walk this near its goal for so long.
    if (miss == 0 || near_misses_ > 6) return latest_.distance;
    if (abs(miss) < 1e-5 * goal_ && error < 1e-11 * goal_ * goal_ && std::isfinite(slope)) {
      return latest_.distance + miss * slope;
    }
    if (!outside_) return std::nullopt;
    if (abs(miss) * width_ < resolution_) return latest_.distance;
    const double gap = outside_->distance - inside_.distance;
    if (gap > 1e-11 * outside_->distance + resolution_) return std::nullopt;
    const double share = (goal_ - inside_.statistic) / (outside_->statistic - inside_.statistic);
    return inside_.distance + share * gap;
  }

  Visit visit_;
  Station inside_;
  std::optional<Station> outside_;
  Station latest_;
  Station before_;
  double width_;
  double goal_;
  double resolution_;
  bool started_ = false;
  int slow_steps_ = 0;
  int near_misses_ = 0;
};

}  // namespace

Profile::Profile(const Objective& objective, const Vector& maximum)
    : objective_(objective), maximum_(objective.at(maximum)) {}

Profile::Statistic Profile::likelihood_root() const {
  return [this](const Evaluation& at) { return sqrt(larger(0, -2 * rise(maximum_, at))); };
}

// About how far the target moves for a drop of a half: its standard error, where it has one.
double Profile::width_of(const Evaluation& target) const {
  const LocalModel model(maximum_, objective_.smooth_box(maximum_.point));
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
  return smaller(
      width,
      larger(target.gradient.cwiseAbs().dot((maximum_.point.cwiseAbs().array() + 1).matrix()),
             width * 1e-30));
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
  const auto visit = [&](const Station& from, double anchor,
                         double stiffness) -> std::optional<Station> {
    std::optional<Evaluation> at =
        settle(objective_, {{&target, centre.value + direction * anchor, stiffness}}, from.at);
    if (!at) return std::nullopt;
    note(*at);
    const double distance = direction * (target.at(at->point).value - centre.value);
    const double size = statistic(*at);
    if (std::isnan(size)) return std::nullopt;
    return Station{std::move(*at), distance, stiffness * (anchor - distance), size};
  };
  Walk walk(visit, maximum_, width, goal, centre.noise / 2);
  return centre.value + direction * walk.distance_to_goal(far);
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
    at = settle(objective_, springs, *at);
    if (!at) return std::nullopt;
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
