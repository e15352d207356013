#include "optim/guided.h"

#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A guide that is any good needs two.
constexpr int kMostGuidedSteps = 4;
// In standard errors. Over a longer step than this the guide's error is not taken as linear.
constexpr double kLastGuidedStep = 0.05;

class Corrected : public Objective {
 public:
  Corrected(const Objective& guide, const Box& box, const Evaluation& truth)
      : guide_(guide), box_(box), gap_(guide.at(truth.point)) {
    gap_.noise = larger(gap_.noise, truth.noise);
    gap_.value = truth.value - gap_.value;
    if (!std::isfinite(gap_.value)) return;
    gap_.gradient = truth.gradient - gap_.gradient;
    gap_.hessian = truth.hessian - gap_.hessian;
  }

  const Box& box() const override { return box_; }
  Evaluation at(const Vector& point) const override {
    Evaluation here = guide_.at(point);
    if (!here.finite() || !std::isfinite(gap_.value)) return {point};
    const Vector step = point - gap_.point;
    here.value += gap_.value + gap_.gradient.dot(step) + quadratic_form(gap_.hessian, step) / 2;
    here.gradient += gap_.gradient + times(gap_.hessian, step);
    here.hessian += gap_.hessian;
    here.noise = gap_.noise;
    return here;
  }

 private:
  const Objective& guide_;
  const Box& box_;
  Evaluation gap_;
};

}  // namespace

Solution maximise_guided(const Objective& objective, const Objective& guide, const Vector& start,
                         const Effort& effort) {
  Evaluation here = objective.at(start);
  // How far the curvature was from the guide's forecast, for each standard error of the last step.
  double drift = kInfinity;
  for (int round = 0; round < kMostGuidedSteps && here.finite(); ++round) {
    Solution next = maximise(Corrected(guide, objective.box(), here), here.point, effort);
    if (next.stop != Stop::converged) break;
    const LocalModel local(next.at, objective.box());
    if (static_cast<Index>(local.free.size()) < start.size()) break;
    const double step = sqrt(-quadratic_form(next.at.hessian, next.at.point - here.point));
    if (step < kLastGuidedStep && drift * step < effort.tolerance) return next;
    Evaluation there = objective.at(next.at.point);
    if (!there.finite() || !local.whitener || rise(here, there) < -here.noise) break;
    drift = congruent(Matrix(there.hessian - next.at.hessian), *local.whitener).norm() / step;
    here = std::move(there);
  }
  return maximise(objective, here.point, effort);
}

}  // namespace fisherlik
