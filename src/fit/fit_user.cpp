#include "fit/fit_user.h"

#include "fit/user_diagnosis.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

constexpr int kRescueStarts = 6;
constexpr Index kMostForKinks = 10;

Effort effort_for(const UserModel& model) {
  return model.cheap() ? Effort{1e-12, 2000} : Effort{1e-8, model.traced() ? 500 : 150};
}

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

// Steps for differences suit the place where they were chosen, so they are chosen again at the end.
Solution climb(const UserModel& model, const Vector& start, Effort effort) {
  model.forget_steps();
  Solution found = maximise(model, start, effort);
  if (model.traced() || found.stop == Stop::infeasible || has_run_away(model, found.at))
    return found;
  model.forget_steps(&found.at.hessian);
  const Solution again = maximise(model, found.at.point, effort);
  return again.stop == Stop::infeasible ? found : again;
}

// The k-th of a sequence of points that spread evenly around the start. It draws no random numbers.
Vector scattered(const UserModel& model, const Vector& start, int k) {
  Vector point = start;
  for (Index j = 0; j < point.size(); ++j) {
    const double phase =
        k * sqrt(2.0 + 3 * static_cast<double>(j) * (static_cast<double>(j) + 1)) + 0.5;
    const double reach = std::ldexp(1.0, k % 4 - 2);
    const double shift = reach * (2 * (phase - std::floor(phase)) - 1);
    point[j] +=
        shift * (model.link(j).shape == Link::Shape::identity ? larger(abs(start[j]), 1) : 2);
  }
  return model.box().clamp(point);
}

class Search {
 public:
  explicit Search(const UserModel& model) : model_(model) {}

  // Where the likelihood is far from quadratic, Gauss-Newton steps and bold Newton steps lead to
  // different places. Either may be the better, so both are tried.
  void from(const Vector& start) {
    const Evaluation first = model_.at(start);
    if (!first.finite()) return;
    const Effort effort = effort_for(model_);
    const bool rough = !LocalModel(first, model_.box()).whitener;
    const bool cheap = model_.cheap();
    const bool settled = note(climb(model_, start, effort));
    if (model_.has_losses() && (!settled || (rough && cheap))) {
      Effort cautious = effort;
      cautious.tolerance = 1e-3;
      cautious.most_steps *= cheap ? 10 : 1;
      cautious.first_step = 0.01;
      note(climb(model_, maximise(GaussNewton(model_), start, cautious).at.point, effort));
    }
  }

  // A level place may be a saddle or an inflection, which a step along it would leave.
  void nudge() {
    for (int round = 0; round < 3 && peaks.empty() && failure && failure->stop == Stop::flat;
         ++round) {
      const Evaluation stuck = failure->at;
      const Vector level = level_direction(model_, stuck);
      for (const double sign : {0.3, -0.3})
        note(climb(model_, stuck.point + sign * level, effort_for(model_)));
      if (failure->at.point == stuck.point) return;
    }
  }

  std::vector<Evaluation> peaks;
  std::optional<Solution> failure;  // the highest

 private:
  bool note(Solution found) {
    if (found.stop == Stop::infeasible) return false;
    if (found.stop == Stop::converged && !is_identified(model_, found.at)) found.stop = Stop::flat;
    if (found.stop != Stop::converged) {
      if (!failure || found.at.value > failure->at.value + 100 * found.at.noise)
        failure = std::move(found);
      return false;
    }
    const auto same = [&](const Evaluation& peak) {
      const Vector gap = peak.point - found.at.point;
      return abs(quadratic_form(peak.hessian, gap)) + abs(peak.gradient.dot(gap)) <
             1e-3 + 10 * peak.noise;
    };
    if (std::none_of(peaks.begin(), peaks.end(), same)) peaks.push_back(std::move(found.at));
    return true;
  }

  const UserModel& model_;
};

// The likelihood may level off toward a bound at which it cannot itself be computed, as 0 * log(0)
// cannot. The maximum is then on that bound.
std::optional<Fit> fit_on_open_bounds(const UserModel& model, const Solution& failure) {
  if (failure.stop != Stop::flat) return std::nullopt;
  Boxed held(model);
  std::vector<Index> ends;
  const Evaluation& at = failure.at;
  for (Index j = 0; j < model.size(); ++j) {
    const Link link = model.link(j);
    const bool faded = abs(at.gradient[j]) + abs(at.hessian(j, j)) < 1e4 * at.noise;
    if (!faded || abs(at.point[j]) < 10 || !std::isfinite(link.to_user(at.point[j] * kInfinity)))
      continue;
    ends.push_back(j);
    const Vector further = at.point + std::copysign(8, at.point[j]) * Vector::Unit(model.size(), j);
    const double stand_in = model.at(further).finite() ? further[j] : at.point[j];
    held.confine(j, stand_in, stand_in);
  }
  if (ends.empty()) return std::nullopt;
  const Solution rest = maximise(held, at.point, effort_for(model));
  if (rest.stop != Stop::converged) return std::nullopt;
  Fit fit = describe_maximum(model, rest.at, held.box());
  fit.status = Status::boundary;
  for (const Index j : ends) {
    fit.estimate[j] = model.link(j).to_user(at.point[j] * kInfinity);
    fit.withdraw_std_error(j);
  }
  return fit;
}

// The peak may be a kink in one parameter, as a median or a change point is. The function must fall
// steeply but finitely on both sides: at the edge of its domain a profile's usual cut-off is wrong.
std::optional<Fit> fit_on_kink(UserModel& model, const Solution& failure) {
  if (!model.traced() || has_run_away(model, failure.at) || model.size() > kMostForKinks)
    return std::nullopt;
  for (Index j = 0; j < model.size(); ++j) {
    model.set_kink(j);
    const Solution found = maximise(model, failure.at.point, {1e-12, 30});
    if (found.stop != Stop::converged || found.at.value < failure.at.value - 10 * failure.at.noise)
      continue;
    const double step = 1e-7 * larger(abs(found.at.point[j]), 1);
    const auto falls = [&](double side) {
      const Evaluation beside =
          model.at(found.at.point + side * step * Vector::Unit(model.size(), j));
      const double smooth_slope = 100 * step * abs(found.at.hessian(j, j)) + 1e6 * found.at.noise;
      return beside.finite() && side * beside.gradient[j] < -smooth_slope;
    };
    if (!falls(-1) || !falls(1)) continue;
    Fit fit = describe_maximum(model, found.at);
    fit.status = Status::nonregular;
    for (Index k = 0; k < model.size(); ++k) fit.withdraw_std_error(k);
    return fit;
  }
  model.set_kink(-1);
  return std::nullopt;
}

}  // namespace

std::vector<Fit> fit_user(UserModel& model, const Vector& start, int starts) {
  if (!model.at(start).finite() && model.traced())
    throw TapeMismatch("its exact derivatives are not finite at `start`");
  Search search(model);
  search.from(start);
  search.nudge();
  const std::optional<Solution> first_failure = search.failure;
  if (search.peaks.empty() && first_failure && starts == 1) {
    if (const auto fit = fit_on_open_bounds(model, *first_failure)) return {*fit};
  }
  for (int k = 1; k < starts || (search.peaks.empty() && k <= kRescueStarts); ++k)
    search.from(scattered(model, start, k));

  // A peak that only a rescue found must not be lower than where the user's own start led, unless
  // that was a spike of unbounded height.
  std::vector<Evaluation>& peaks = search.peaks;
  std::stable_sort(peaks.begin(), peaks.end(), [](const Evaluation& a, const Evaluation& b) {
    return a.value > b.value + 1e-9 + a.noise;
  });
  const bool outdone =
      !peaks.empty() && first_failure && !has_run_away(model, first_failure->at) &&
      first_failure->at.value > peaks.front().value + 1e-6 + 10 * peaks.front().noise;
  if (peaks.empty() || outdone) {
    if (!search.failure) throw not_differentiable(model, start);
    if (const auto fit = fit_on_open_bounds(model, *search.failure)) return {*fit};
    if (const auto fit = fit_on_kink(model, *search.failure)) return {*fit};
    const Solution& failure = first_failure ? *first_failure : *search.failure;
    model.confirm(failure.at.point, true);
    throw diagnose(model, start, failure);
  }
  std::vector<Fit> fits;
  fits.reserve(peaks.size());
  for (const Evaluation& peak : peaks)
    fits.push_back(describe_maximum(model, model.steadied(peak)));
  return fits;
}

}  // namespace fisherlik
