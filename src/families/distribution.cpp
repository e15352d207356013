#include "families/distribution.h"

#include "math/quadrature.h"

namespace fisherlik {
namespace {

constexpr double kNegligibleLog = -42;
// A run of counts is added term by term this far from each end, and integrated in between.
constexpr int kTermsAddedSingly = 200;

// Adds up summand(log density) over part of the support, outward from its highest point.
template <class Summand>
class Integrator {
 public:
  Integrator(const Distribution& distribution, Summand summand)
      : distribution_(distribution), summand_(summand) {}

  // From `start` for `length` in `direction`, along which the density is taken to fall.
  Term integrate(double start, double direction, double length) const {
    if (!(length > 0)) return {};
    const double top = distribution_.log_density(start).value;
    const auto fall = [&](double distance) {
      return distribution_.log_density(start + direction * distance).value - top;
    };
    double step = smaller(distribution_.bulk().width, length);
    for (int i = 0; i < 400 && !(fall(step) > -3); ++i) step /= 4;
    while (4 * step < smaller(length, 1e150) && fall(4 * step) > -1) step *= 4;

    // Distances grow exponentially, which tames a tail that falls only as a power.
    const double whole = log1p(smaller(length, 1e150) / step);
    double end = 1;
    while (end < whole && fall(step * expm1(end)) + end > kNegligibleLog) end *= 1.5;
    const auto integrand = [&](double t) {
      const double distance = step * expm1(t);
      return term_at(start + direction * distance) * (distance + step);
    };
    Term total;
    for (const auto& panel : adaptive_panels(integrand, {0, smaller(end, whole)}, 1e-9, 60)) {
      total += panel.integral;
    }
    return total;
  }

  // The `count` whole numbers beyond `start` in `direction`.
  Term add_up(double start, double direction, double count) const {
    const double top = distribution_.log_density(start).value;
    Term total;
    const auto add_singly = [&](double from, double step, double most) {
      int added = 0;
      bool negligible = false;
      while (added < smaller(most, kTermsAddedSingly) && !negligible) {
        const Term log_density = distribution_.log_density(from + step * added++);
        negligible = !(log_density.value - top > kNegligibleLog);
        if (std::isfinite(log_density.value)) total += summand_(log_density);
      }
      return std::pair<double, bool>(added, negligible);
    };
    const auto [near, faded] = add_singly(start + direction, direction, count);
    const double last = start + direction * count;
    const double far = std::isfinite(count) ? add_singly(last, -direction, count - near).first : 0;
    const double between = count - near - far;
    if (faded || between <= 0) return total;

    // The midpoint rule, with its correction at each end.
    const auto correction = [&](double inside, double outside) {
      return (term_at(inside) - term_at(outside)) * (1.0 / 24);
    };
    const double edge = start + direction * near;
    total +=
        integrate(edge + direction / 2, direction, between) + correction(edge + direction, edge);
    if (far > 0) total += correction(last - direction * far, last - direction * (far - 1));
    return total;
  }

  Term term_at(double y) const {
    const Term log_density = distribution_.log_density(y);
    return log_density.value > -1e300 ? summand_(log_density) : Term();
  }

 private:
  const Distribution& distribution_;
  Summand summand_;
};

// The part of the support within (lower, upper], seen from its point nearest the bulk.
struct Span {
  double anchor;
  double below;
  double above;
};

Span span_of(const Distribution& distribution, const Interval& range) {
  const Bulk bulk = distribution.bulk();
  const bool discrete = distribution.discrete();
  const double lower = larger(discrete ? std::floor(range.lower) + 1 : range.lower, bulk.lowest);
  const double upper = smaller(discrete ? std::floor(range.upper) : range.upper, bulk.highest);
  const double anchor =
      larger(lower, smaller(discrete ? std::round(bulk.centre) : bulk.centre, upper));
  return {anchor, anchor - lower, upper - anchor};
}

template <class Summand>
Term total_over(const Distribution& distribution, const Span& span, Summand summand) {
  const Integrator<Summand> integrator(distribution, summand);
  if (distribution.discrete()) {
    return integrator.term_at(span.anchor) + integrator.add_up(span.anchor, -1, span.below) +
           integrator.add_up(span.anchor, 1, span.above);
  }
  return integrator.integrate(span.anchor, -1, span.below) +
         integrator.integrate(span.anchor, 1, span.above);
}

}  // namespace

Term score_variance(const Distribution& distribution, const Interval& range) {
  const Span span = span_of(distribution, range);
  const Term top = distribution.log_density(span.anchor);
  const auto moments = [&](const Term& log_density) {
    Term score = log_density - top;
    const double density = exp(score.value);
    std::fill(std::begin(score.hessian), std::end(score.hessian), 0.0);
    return chain(score, density, density, density);
  };
  // The Hessian of the log turns second moments into a variance.
  Term variance = log(total_over(distribution, span, moments));
  std::fill(std::begin(variance.gradient), std::end(variance.gradient), 0.0);
  return variance;
}

}  // namespace fisherlik
