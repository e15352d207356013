#include "family/distribution.h"

#include "math/quadrature.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// Below this a log density's rounding is larger than the log of any sum's ratio to its top term.
constexpr double kSwampingLog = -1e15;
// A run of counts is added term by term this far from each end, and integrated in between.
constexpr int kTermsAddedSingly = 200;
// What is left of a whole keeps its digits, if the log of the share taken is below this.
constexpr double kLogOfMost = -0.1;

// Adds up summand(log density) over part of the support, outward from its highest point.
template <class Summand>
class Integrator {
 public:
  Integrator(const Distribution& distribution, double width, Summand summand)
      : distribution_(distribution), width_(width), summand_(summand) {}

  // From `start` for `length` in `direction`, along which the density is taken to fall.
  Term integrate(double start, double direction, double length) const {
    if (!(length > 0)) return {};
    const double top = distribution_.log_density(start).value;
    const auto fall = [&](double distance) {
      return distribution_.log_density(start + direction * distance).value - top;
    };
    double step = smaller(width_, length);
    for (int i = 0; i < 400 && !(fall(step) > -3); ++i) step /= 4;
    step = larger(kSmallestNormal, step);
    while (4 * step < smaller(length, 1e150) && fall(4 * step) > -1) step *= 4;

    // Distances grow exponentially, which tames a tail that falls only as a power.
    const double whole = smaller(log1p(smaller(length, 1e150) / step), 700);
    double end = 1;
    while (end < whole && fall(step * expm1(end)) + end > kNegligibleLog) end *= 1.5;
    const auto integrand = [&](Values distances) {
      Values places(distances.size());
      for (std::size_t k = 0; k < places.size(); ++k)
        places[k] = start + direction * (distances[k] = step * expm1(distances[k]));
      Terms terms = distribution_.log_densities(places);
      for (std::size_t k = 0; k < places.size(); ++k)
        terms[k] = summand_of(terms[k]) * (distances[k] + step);
      return terms;
    };
    // No more accuracy is asked for than rounding leaves in the density.
    // Beside a pole the first step is at the rounding of the place, but the mass is further out.
    const double tolerance =
        1e-9 + 100 * kEpsilon * (abs(top) + abs(start) / (step * exp(smaller(end, whole) / 2)));
    Term total;
    for (const auto& panel : adaptive_panels(integrand, {0, smaller(end, whole)}, tolerance, 40)) {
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

  Term term_at(double y) const { return summand_of(distribution_.log_density(y)); }

 private:
  Term summand_of(const Term& log_density) const {
    return abs(log_density.value) < 1e300 ? summand_(log_density) : Term();
  }

  const Distribution& distribution_;
  double width_;
  Summand summand_;
};

// The part of the support within (lower, upper], seen from its point nearest the bulk.
struct Span {
  double anchor;
  double below;
  double above;
  double width;
};

Span span_of(const Bulk& bulk, bool discrete, const Interval& range) {
  const double lower = larger(discrete ? std::floor(range.lower) + 1 : range.lower, bulk.lowest);
  const double upper = smaller(discrete ? std::floor(range.upper) : range.upper, bulk.highest);
  const double anchor =
      larger(lower, smaller(discrete ? std::round(bulk.centre) : bulk.centre, upper));
  return {anchor, anchor - lower, upper - anchor, bulk.width};
}

Span span_of(const Distribution& distribution, const Interval& range) {
  return span_of(distribution.bulk(), distribution.discrete(), range);
}

template <class Summand>
Term total_over(const Distribution& distribution, const Span& span, Summand summand) {
  const Integrator<Summand> integrator(distribution, span.width, summand);
  if (distribution.discrete()) {
    return integrator.term_at(span.anchor) + integrator.add_up(span.anchor, -1, span.below) +
           integrator.add_up(span.anchor, 1, span.above);
  }
  return integrator.integrate(span.anchor, -1, span.below) +
         integrator.integrate(span.anchor, 1, span.above);
}

Term log_total(const Distribution& distribution, const Span& span) {
  Term top = distribution.log_density(span.anchor);
  if (!(span.below + span.above >= 0) || !std::isfinite(top.value)) return Term(-kInfinity);
  if (top.value < kSwampingLog) return top;
  return top + log(total_over(distribution, span,
                              [&](const Term& log_density) { return exp(log_density - top); }));
}

// A count that is nearly always 0 can still have a very long tail. That is what the counts up to
// `y` leave of the chance of a positive one.
std::optional<Term> log_tail_from_zero(const Distribution& distribution, double y) {
  if (!distribution.is_exact_at_zero()) return std::nullopt;
  const Term positive = log_complement(distribution.log_density(0));
  if (!(positive.value > log(kSmallestNormal))) return std::nullopt;
  if (y == 0) return positive;
  const Term share = log_total(distribution, span_of(distribution, {0, y})) - positive;
  if (!(share.value < kLogOfMost)) return std::nullopt;
  return positive + log_complement(share);
}

// A span for each mode, which together cover the range.
std::vector<Span> spans_of(const Distribution& distribution, const Interval& range) {
  std::vector<Bulk> modes = distribution.modes();
  std::sort(modes.begin(), modes.end(),
            [](const Bulk& a, const Bulk& b) { return a.centre < b.centre; });
  const Bulk all = distribution.bulk();
  std::vector<Span> spans;
  double lower = range.lower;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    const Bulk& mode = modes[k];
    double upper = range.upper;
    if (k + 1 < modes.size()) {
      const Bulk& next = modes[k + 1];
      upper = smaller(upper, mode.centre + (next.centre - mode.centre) * mode.width /
                                               (mode.width + next.width));
    }
    const Span span = span_of({mode.centre, mode.width, all.lowest, all.highest},
                              distribution.discrete(), {lower, upper});
    if (upper > lower && span.below + span.above >= 0) spans.push_back(span);
    lower = larger(lower, upper);
  }
  return spans;
}

std::optional<Term> mass_of_parts(const Distribution& distribution, Interval range, double width) {
  if (range.lower == -kInfinity && range.upper == kInfinity) return Term();
  if (distribution.discrete()) range = {std::floor(range.lower), std::floor(range.upper)};
  // A width may be known where the ends round to the same place.
  if (!(range.lower < range.upper) &&
      (distribution.discrete() || !(width > 0 && width < kInfinity)))
    return Term(-kInfinity);
  return distribution.log_mass_of_parts(range, width);
}

}  // namespace

Terms Distribution::log_densities(const Values& places) const {
  Terms terms;
  terms.reserve(places.size());
  for (const double y : places) terms.push_back(log_density(y));
  return terms;
}

Term log_tail(const Distribution& distribution, double y, Tail tail) {
  const Interval range = tail == Tail::lower ? Interval{-kInfinity, y} : Interval{y, kInfinity};
  if (std::isnan(y)) return Term(y);
  if (std::optional<Term> mass = mass_of_parts(distribution, range, kInfinity))
    return std::move(*mass);
  const Bulk bulk = distribution.bulk();
  const bool none_below = distribution.discrete() ? y < bulk.lowest : y <= bulk.lowest;
  if (none_below || y >= bulk.highest)
    return Term(none_below == (tail == Tail::lower) ? -kInfinity : 0);
  if (distribution.discrete()) y = std::floor(y);
  if (const std::optional<Term> closed = distribution.closed_log_tail(y, tail)) return *closed;

  const auto integrated = [&](Tail side) {
    return log_total(distribution,
                     span_of(distribution, side == Tail::lower ? Interval{-kInfinity, y}
                                                               : Interval{y, kInfinity}));
  };
  const bool few_below =
      distribution.discrete() && y - bulk.lowest < smaller(bulk.width, kTermsAddedSingly);
  const Tail outer = y < bulk.centre || few_below ? Tail::lower : Tail::upper;
  const Term log_outer = integrated(outer);
  if (log_outer.value < kLogOfMost) return tail == outer ? log_outer : log_complement(log_outer);
  const std::optional<Term> quick = few_below ? log_tail_from_zero(distribution, y) : std::nullopt;
  const Term log_inner =
      quick ? *quick : integrated(outer == Tail::lower ? Tail::upper : Tail::lower);
  return tail == outer ? log_complement(log_inner) : log_inner;
}

Term TailSweep::next(double y) {
  const auto density_at = [this](double at) { return exp(distribution_.log_density(at) - base_); };
  const double from = std::exchange(last_, y);
  const double step = abs(y - from);
  const double width = distribution_.discrete() ? 0 : smaller(distribution_.bulk().width, 1);
  const auto advance = [&](const Term& gain, const Term& density) {
    gained_ += gain;
    density_ = density;
    return base_ + log1p(gained_);
  };
  if (step < 0.05 * width && gained_.value < 1e3) {
    // Lobatto's four-point rule, trusted where the trapezoid rule nearly agrees.
    const double inset = (y - from) * (0.5 - sqrt(0.05));
    const Term here = density_at(y);
    const Term ends = density_ + here;
    const Term inside = density_at(from + inset) + density_at(y - inset);
    if (abs(inside.value - ends.value) < 5e-4 * ends.value)
      return advance((ends + inside * 5.0) * (step / 12), here);
  }
  if (step < 2 * width && gained_.value < 1e3) {
    const auto panel = integrate_panel(density_at, smaller(from, y), larger(from, y));
    if (panel.error < 1e-14 * panel.integral.value && panel.integral.value < 1e3)
      return advance(panel.integral, density_at(y));
  }
  base_ = log_tail(distribution_, y, tail_);
  gained_ = {};
  density_ = density_at(y);
  return base_;
}

Term log_probability(const Distribution& distribution, const Interval& range, double width) {
  if (std::optional<Term> mass = mass_of_parts(distribution, range, width)) return std::move(*mass);
  const Bulk bulk = distribution.bulk();
  const bool from_lowest =
      distribution.discrete() ? range.lower < bulk.lowest : range.lower <= bulk.lowest;
  if (from_lowest) return log_tail(distribution, range.upper, Tail::lower);
  if (range.upper >= bulk.highest) return log_tail(distribution, range.lower, Tail::upper);

  const bool high = range.lower >= bulk.centre;
  const Tail tail = high ? Tail::upper : Tail::lower;
  if (const std::optional<Term> wider =
          distribution.closed_log_tail(high ? range.lower : range.upper, tail)) {
    const Term excess = log_tail(distribution, high ? range.upper : range.lower, tail) - *wider;
    if (!(excess.value > -kLeastTailGap)) return *wider + log_complement(excess);
  }
  Span span = span_of(distribution, range);
  if (!distribution.discrete() && width < kInfinity) {
    span.below = high ? 0 : width - smaller(span.above, width);
    span.above = width - span.below;
  }
  return log_total(distribution, span);
}

double quantile_of(const Distribution& distribution, double log_size, Tail tail) {
  const Bulk bulk = distribution.bulk();
  const bool discrete = distribution.discrete();
  // A count's tail that equals the target up to rounding has reached it.
  const double slack = discrete ? 64 * kEpsilon * larger(abs(log_size), 1) : 0;
  const auto excess = [&](double y) {
    return (log_tail(distribution, y, tail).value - log_size) * (tail == Tail::lower ? 1 : -1) +
           slack;
  };
  if (discrete)
    return std::clamp(std::floor(find_root(excess, bulk.centre, bulk.width, 0.5)), bulk.lowest,
                      bulk.highest);
  if (bulk.has_atom && excess(kZeroPlace) >= 0) return kZeroPlace;
  // On this scale even the heaviest tail is crossed in a few steps.
  const auto place = [&](double t) { return bulk.centre + bulk.width * std::sinh(t); };
  const double y = place(find_root([&](double t) { return excess(place(t)); }, 0, 1, 0));
  // A law with mass at infinity reaches the size only where its place overflows.
  return std::clamp(y > kOverflowingPlace ? kInfinity : y, bulk.lowest, bulk.highest);
}

// The derivatives keep the log tail G(y, law) constant.
Term quantile_term(const Distribution& distribution, double probability) {
  const Tail tail = probability < 0.5 ? Tail::lower : Tail::upper;
  const double y =
      quantile_of(distribution, tail == Tail::lower ? log(probability) : log1p(-probability), tail);
  // On an atom a quantile does not move at all, until it jumps.
  if (y == kInfinity || (y == kZeroPlace && distribution.bulk().has_atom))
    return Term(std::copysign(kInfinity, y));
  const Term log_size = log_tail(distribution, y, tail);
  const Term slope =
      exp(distribution.log_density(y) - log_size) * (tail == Tail::lower ? 1.0 : -1.0);
  const double step = 1e-5 / abs(slope.value);
  // So near an end of the law, the place has no digits left to move by.
  if (!(abs(y) * kEpsilon * abs(slope.value) < 1e-3)) return with_value(log_size * kNaN, y);
  const double density_slope =
      (distribution.log_density(y + step).value - distribution.log_density(y - step).value) /
      (2 * step);
  const double bend = slope.value * (density_slope - slope.value);
  Term shift = with_value(log_size, 0) * (-1 / slope.value);
  shift = (with_value(log_size, 0) + with_value(slope, 0) * shift + shift * shift * (bend / 2)) *
          (-1 / slope.value);
  return with_value(shift, y);
}

Term log_integral(const Distribution& function, const Interval& range) {
  Term sum(-kInfinity);
  for (const Span& span : spans_of(function, range)) {
    Term part = log_total(function, span);
    if (part.value > sum.value) std::swap(part, sum);
    if (part.value != -kInfinity) sum += log1p(exp(part - sum));
  }
  return sum;
}

double log_mass_within(const Distribution& distribution, const Interval& range) {
  return log_total(distribution, span_of(distribution, range)).value;
}

Term score_variance(const Distribution& distribution, const Interval& range) {
  const std::vector<Span> spans = spans_of(distribution, range);
  const bool sees_atom = distribution.bulk().has_atom && range.lower < kZeroPlace;
  Term top = sees_atom ? distribution.log_density(kZeroPlace) : Term(-kInfinity);
  for (const Span& span : spans) {
    Term here = distribution.log_density(span.anchor);
    if (here.value > top.value) top = std::move(here);
  }
  const auto moments = [&](const Term& log_density) {
    const Term score = log_density - top;
    const double density = exp(score.value);
    return term_of(
        density, score.variables(), [&](int i) { return density * score.slope(i); },
        [&](int i, int j) { return density * score.slope(i) * score.slope(j); });
  };
  Term total = sees_atom ? Integrator(distribution, 0, moments).term_at(kZeroPlace) : Term();
  for (const Span& span : spans) total += total_over(distribution, span, moments);
  // The Hessian of the log turns second moments into a variance.
  const Term variance = log(total);
  return term_of(
      variance.value, variance.variables(), [](int) { return 0.0; },
      [&](int i, int j) { return variance.curvature(i, j); });
}

}  // namespace fisherlik
