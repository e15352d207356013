// An objective less the energy of springs that pull functions of the point toward anchors.
#pragma once

#include <utility>
#include <vector>

#include "optim/newton.h"

namespace fisherlik {

struct Spring {
  const Smooth* target;
  double anchor;
  double stiffness;
};

class Tethered : public Objective {
 public:
  // `known` is an evaluation of the objective that need not be made again.
  Tethered(const Objective& objective, std::vector<Spring> springs, const Evaluation& known)
      : objective_(objective), springs_(std::move(springs)), known_(known) {}

  const Box& box() const override { return objective_.box(); }
  bool kinked(Index i) const override { return objective_.kinked(i); }

  bool has_walls() const override { return objective_.has_walls(); }
  bool creased() const override { return objective_.creased(); }

  double value_at(const Vector& point) const override {
    double value = objective_.value_at(point);
    for (const Spring& spring : springs_) {
      if (std::isfinite(value))
        value -= spring.stiffness * std::pow(spring.target->value_at(point) - spring.anchor, 2) / 2;
    }
    return value;
  }
  Evaluation at(const Vector& point) const override {
    return tethered(point == known_.point ? known_ : objective_.at(point), point);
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
  std::vector<Spring> springs_;
  const Evaluation& known_;
};

struct Rest {
  Evaluation at;
  bool settled;
  // On a plateau the solver could not find its way back, so the next search must not start here.
  bool stranded;
};

// A nuisance parameter that runs off to a limit still gives the profile's value. Along a curved
// ridge it does so slowly, and is followed for as long as it stays below `ceiling`.
Rest settle(const Objective& objective, const std::vector<Spring>& springs, const Evaluation& start,
            const Effort& effort, double ceiling);

}  // namespace fisherlik
