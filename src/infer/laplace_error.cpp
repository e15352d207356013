#include "infer/laplace_error.h"

#include "fit/errors.h"
#include "latent/next_term.h"
#include "optim/newton.h"

namespace fisherlik {
namespace {

// Shares of a natural step, and of a coordinate's scale. Two digits are all that is wanted.
constexpr double kFourthDerivativeStep = 0.01;
constexpr double kCorrectionStep = 1e-3;
constexpr double kStepsOfLatentModel = 100;
constexpr Effort kTwoDigits{1e-2, 20};
// Terms in one evaluation, up to which the exact maximum takes about a second.
constexpr double kMostExactWork = 1e7;

struct HigherSums {
  double fourth = 0;
  Vector third;

  HigherSums& operator+=(const HigherSums& other) {
    fourth += other.fourth;
    third += other.third;
    return *this;
  }
};

// Shun and McCullagh's term. Its sum over all pairs of rows is taken to be what it is in
// independent groups: two thirds of the other one in the third derivatives.
double next_term(const MarginalModel& model, const Vector& point, const Values& steps) {
  const std::optional<Mode> mode = model.mode_at(point);
  if (!mode) return kNaN;
  const Effects& effects = model.effects();
  const Vector inverse = mode->factor.selected_inverse();
  const HigherSums sums = model.laplace().sweep(
      model.inside_ends(point), mode->effects, HigherSums{0, Vector::Zero(effects.size())},
      effects.size(), [&](EffectStrip& strip, const StripTerms& terms, HigherSums& part) {
        StripTerms up = terms;
        StripTerms down = terms;
        StripArrays solved;
        StripArrays third(model.fixed().family().size());
        for (const int place : effects.places()) {
          const double step = steps[place];
          const int k = curvature_part(place, place);
          strip.through(inverse, place, solved);
          strip.observe(up, place, step);
          strip.observe(down, place, -step);
          for (std::size_t i = 0; i < strip.size(); ++i) {
            double variance = 0;
            for (int j = 0; j < solved.count(); ++j)
              variance +=
                  effects.columns()[j].place == place ? strip.column(j)[i] * solved[j][i] : 0;
            third[place][i] = (up[k][i] - down[k][i]) / (2 * step) * variance;
            part.fourth += (up[k][i] - 2 * terms[k][i] + down[k][i]) * std::pow(variance / step, 2);
          }
        }
        strip.add_across([&](int place) { return third[place]; }, part.third.data());
      });
  return sums.fourth / 8 + 5 * sums.third.dot(mode->factor.solve(sums.third)) / 24;
}

Vector slope_of_next_term(const MarginalModel& model, const Vector& point) {
  Vector slope = Vector::Constant(model.size(), kNaN);
  const std::optional<Mode> mode = model.mode_at(point);
  if (!mode) return slope;
  const Vector inside = model.inside_ends(point);
  const Vector scales = model.scales(inside, *mode, model.laplace().fixed_hessian(inside, *mode));
  Values steps(model.fixed().family().size());
  for (const int place : model.effects().places())
    steps[place] = kFourthDerivativeStep * model.laplace().natural_step(point, place);
  const double centre = next_term(model, point, steps);
  for (Index k = 0; k < model.size(); ++k) {
    const double step = kCorrectionStep * scales[k] * (point[k] > 0 ? -1 : 1);
    slope[k] =
        model.box().touches(point, k)
            ? 0
            : (next_term(model, point + step * Vector::Unit(model.size(), k), steps) - centre) /
                  step;
  }
  return slope;
}

Vector slope_of_next_term(const LatentModel& model, const Vector& point) {
  const auto term_at = [&](const Vector& at) {
    const std::optional<LatentMode> mode = model.mode_at(at);
    return mode ? next_term(model.parameters_at(at), *mode) : kNaN;
  };
  const double centre = term_at(point);
  Vector slope = Vector::Zero(model.size());
  for (Index k = 0; k < model.size(); ++k) {
    const double step = kStepsOfLatentModel * model.step_in(k);
    if (!model.box().touches(point, k))
      slope[k] = (term_at(point + step * Vector::Unit(model.size(), k)) - centre) / step;
  }
  return slope;
}

template <class Approximate>
Vector shifts_in(const Approximate& model, const Vector& maximum, const Box& box,
                 const Objective* exact_model) {
  const Evaluation peak = model.at(maximum);
  Vector shifts = Vector::Constant(model.size(), kNaN);
  if (!peak.finite()) return shifts;
  const Errors errors(model, peak, box);
  std::optional<Solution> exact;
  if (exact_model != nullptr) exact = maximise(*exact_model, maximum, kTwoDigits);
  const bool known = exact && exact->stop == Stop::converged;
  const Vector pull = known ? Vector() : errors.of(slope_of_next_term(model, maximum));
  for (Index k = 0; k < model.size(); ++k) {
    const Link link = model.link(k);
    const Evaluation here = model.link_coordinate(k, maximum);
    const Vector error = errors.of(here.gradient);
    shifts[k] = known ? (link.to_user(model.link_coordinate(k, exact->at.point).value) -
                         link.to_user(here.value)) /
                            (error.norm() * link.slope(here.value))
                      : error.normalized().dot(pull);
  }
  return shifts;
}

}  // namespace

Vector laplace_error(const MarginalModel& model, const Vector& maximum) {
  const ByQuadrature exact(model, model.box(), 1);
  return shifts_in(model, maximum, model.firm_box(maximum),
                   model.quadrature_work() < kMostExactWork ? &exact : nullptr);
}

Vector laplace_error(const LatentModel& model, const LatentModel& exact, const Vector& maximum) {
  return shifts_in(model, maximum, model.box(),
                   exact.quadrature_work() < kMostExactWork ? &exact : nullptr);
}

}  // namespace fisherlik
