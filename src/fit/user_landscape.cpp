#include "fit/user_landscape.h"

#include "fit/user_diagnosis.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// The hardest of NIST's regressions take over a thousand steps. Differences hold fewer digits than
// a tape, and cost the square of the number of parameters.
constexpr Effort kOnSmallTape{1e-12, 2000};
constexpr Effort kOnLargeTape{1e-8, 500};
constexpr Effort kByDifferences{1e-8, 150};
// Gauss-Newton steps only have to reach the peak's slopes, and are short, so they may be many.
constexpr double kCautiousTolerance = 1e-3;
constexpr double kCautiousFirstStep = 0.01;
constexpr int kCautiousStepsEach = 10;

class GaussNewton : public Objective {
 public:
  explicit GaussNewton(const UserModel& model) : model_(model) {}
  const Box& box() const override { return model_.box(); }
  Evaluation at(const Vector& point) const override {
    Evaluation result = model_.evaluate(point, true);
    result.noise = 0;  // its curvature is not the value's, and must not be used to refine one
    return result;
  }

 private:
  const UserModel& model_;
};

}  // namespace

Effort UserLandscape::effort() const {
  return model_.cheap() ? kOnSmallTape : model_.traced() ? kOnLargeTape : kByDifferences;
}

std::vector<Start> UserLandscape::starts() const {
  std::vector<Start> starts;
  for (const Vector& peak : model_.known_peaks()) starts.push_back({peak});
  if (starts.empty()) starts.push_back({model_.start()});
  return starts;
}

// Steps for differences suit the place where they were chosen, so they are chosen again at the end.
Solution UserLandscape::by_newton(const Vector& start, const Effort& effort) const {
  model_.forget_steps();
  Solution found = maximise(model_, start, effort);
  if (model_.traced() || found.stop == Stop::infeasible || has_run_away(model_, found.at))
    return found;
  model_.forget_steps(&found.at.hessian);
  const Solution again = maximise(model_, found.at.point, effort);
  return again.stop == Stop::infeasible ? found : again;
}

// Where the likelihood is far from quadratic, Gauss-Newton steps and bold Newton steps lead to
// different places. Either may be the better, so both are tried.
std::vector<Solution> UserLandscape::climb(const Vector& start, const Effort& effort) const {
  const Evaluation first = model_.at(start);
  if (!first.finite()) return {{first, Stop::infeasible}};
  const bool rough = !LocalModel(first, model_.box()).whitener;
  const bool cheap = model_.cheap();
  std::vector<Solution> ends{by_newton(start, effort)};
  if (model_.has_losses() && (!is_regular(ends.front()) || (rough && cheap))) {
    const Effort cautious{kCautiousTolerance, effort.most_steps * (cheap ? kCautiousStepsEach : 1),
                          kCautiousFirstStep};
    ends.push_back(by_newton(maximise(GaussNewton(model_), start, cautious).at.point, effort));
  }
  return ends;
}

bool UserLandscape::is_regular(const Solution& solution) const {
  return solution.stop == Stop::converged && is_identified(model_, solution.at);
}

Vector UserLandscape::scattered(int k) const {
  Vector point = model_.start();
  for (Index j = 0; j < point.size(); ++j) {
    const double phase =
        k * sqrt(2.0 + 3 * static_cast<double>(j) * (static_cast<double>(j) + 1)) + 0.5;
    const double reach = std::ldexp(1.0, k % 4 - 2);
    const double shift = reach * (2 * (phase - std::floor(phase)) - 1);
    point[j] +=
        shift * (model_.link(j).shape == Link::Shape::identity ? larger(abs(point[j]), 1) : 2);
  }
  return model_.box().clamp(point);
}

}  // namespace fisherlik
