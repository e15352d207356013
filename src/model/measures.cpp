#include "model/measures.h"

#include <map>

namespace fisherlik {
namespace {

// A density at an end of a log or logit axis is taken here, where any power of x is 0 or infinite.
constexpr double kPlaceOfEnd = 1e8;
// Past this cumulative hazard the logs of the density and the tail cancel to ten digits.
constexpr double kCancellingHazard = 1e6;
// As a share of the distance from the centre, this leaves a central difference ten digits.
constexpr double kHazardStep = 1e-5;

// A law given that its value is in a window, which is on its axis.
class Truncated : public Distribution {
 public:
  Truncated(const Distribution& whole, const Interval& window)
      : whole_(whole), window_(window), log_mass_(log_mass(window)) {}

  bool discrete() const override { return whole_.discrete(); }
  Bulk bulk() const override {
    const Bulk all = whole_.bulk();
    const double lowest =
        larger(all.lowest, discrete() ? std::floor(window_.lower) + 1 : window_.lower);
    const double highest =
        smaller(all.highest, discrete() ? std::floor(window_.upper) : window_.upper);
    if (all.has_atom && window_.lower < kZeroPlace)
      return {smaller(all.centre, highest), all.width, -kInfinity, highest, true};
    return {larger(lowest, smaller(all.centre, highest)), all.width, lowest, highest};
  }
  std::vector<Bulk> modes() const override { return whole_.modes(); }
  Term log_density(double y) const override { return whole_.log_density(y) - log_mass_; }
  std::optional<Term> closed_log_tail(double y, Tail tail) const override {
    return log_mass(tail == Tail::lower ? Interval{window_.lower, y} : Interval{y, window_.upper}) -
           log_mass_;
  }

 private:
  Term log_mass(const Interval& range) const {
    return log_probability(whole_, range, range.upper - range.lower);
  }

  const Distribution& whole_;
  Interval window_;
  Term log_mass_;
};

Term log_cumulative_hazard(const Distribution& law, double y) {
  const Term above = log_tail(law, y, Tail::upper);
  if (above.value == -kInfinity) return Term(kInfinity);
  if (above.value < -0.1) return log(-above);
  const Term below = log_tail(law, y, Tail::lower);
  return below.value < kNegligibleLog ? below : log(-log_complement(below));
}

Term log_density_at(const Distribution& law, double shift, const Frame& frame, double x) {
  const bool at_end = !frame.has_atom && ((frame.axis == Axis::log && x == 0) ||
                                          (frame.axis == Axis::logit && (x == 0 || x == 1)));
  const double y = at_end ? (x == 0 ? -kPlaceOfEnd : kPlaceOfEnd) : standardise(frame, x) - shift;
  const Bulk bulk = law.bulk();
  if (!std::isfinite(y) || y < bulk.lowest || y > bulk.highest || (frame.has_atom && x == 0) ||
      (law.discrete() && y != std::floor(y)))
    return Term(-kInfinity);
  const double jacobian = !at_end                   ? log_jacobian(frame, x)
                          : frame.axis == Axis::log ? -log(frame.origin) - shift - y
                                                    : abs(logit(frame.origin) + shift + y);
  const Term log_density = law.log_density(y) + jacobian;
  return std::isnan(log_density.value) ? Term(-kInfinity) : log_density;
}

// That of a count is the chance of it, given that or more.
Term log_hazard(const Distribution& law, double shift, const Frame& frame, double x) {
  const double y = standardise(frame, x) - shift;
  const Term above = log_tail(law, law.discrete() ? std::ceil(y) - 1 : y, Tail::upper);
  if (above.value == -kInfinity) return Term(kNaN);
  if (law.discrete() || above.value > -kCancellingHazard) {
    const Term density = log_density_at(law, shift, frame, x);
    return density.value == -kInfinity ? density : density - above;
  }
  const double step = kHazardStep * abs(y - law.bulk().centre);
  return log(-above) + log_jacobian(frame, x) - log(2 * step) +
         log(log_cumulative_hazard(law, y + step) - log_cumulative_hazard(law, y - step));
}

// One in which the law's values are of about size 1, whatever the data's units.
Frame own_frame(const Frame& frame, double shift) {
  Frame own = frame;
  own.unit = 1;
  own.origin = frame.axis == Axis::logit ? sigmoid(logit(frame.origin) + shift)
               : frame.axis == Axis::log ? 1
                                         : 0;
  return own;
}

// From a value in that frame to the scale of a quantile's link.
Term linked(const Term& value, double shift, Axis axis) {
  if (axis == Axis::logit) return log(value) - log1p(-value);
  if (axis == Axis::linear) return value + shift;
  return value.value == kInfinity ? value : log(value) + shift;
}

}  // namespace

Term function_within(const Distribution& law, double shift, const Frame& frame,
                     const Interval& window, const LawFunction& function) {
  if (window.lower == -kInfinity && window.upper == kInfinity) return function(law, shift);
  return function(Truncated(law, {standardise(frame, window.lower) - shift,
                                  standardise(frame, window.upper) - shift}),
                  shift);
}

std::optional<Measure> Measure::named(const std::string& name, const Family& family) {
  static const std::map<std::string, Kind> kinds{{"(cumulative_hazard)", Kind::cumulative_hazard},
                                                 {"(density)", Kind::density},
                                                 {"(hazard)", Kind::hazard},
                                                 {"(rmst)", Kind::rmst},
                                                 {"(quantile)", Kind::quantile},
                                                 {"(tail_mean)", Kind::tail_mean}};
  const auto found = kinds.find(name);
  if (found == kinds.end()) return std::nullopt;
  return Measure(found->second, family);
}

Link Measure::link(const Frame& frame) const {
  if (!is_a_value()) return {Link::Shape::log};
  if (kind_ == Kind::rmst && frame.axis != Axis::linear) return {Link::Shape::logit};
  if (frame.axis != Axis::count) return family_.mean_link(frame);
  return {kind_ == Kind::quantile ? Link::Shape::identity : Link::Shape::log};
}

Term Measure::of(const Distribution& law, double shift, const Frame& frame, double at) const {
  if (std::isnan(at)) return Term(at);
  switch (kind_) {
    case Kind::cumulative_hazard:
      return log_cumulative_hazard(law, standardise(frame, at) - shift);
    case Kind::density:
      return log_density_at(law, shift, frame, at);
    case Kind::hazard:
      return log_hazard(law, shift, frame, at);
    case Kind::rmst:
      return restricted_mean(law, shift, frame, at);
    case Kind::tail_mean:
      return tail_mean(law, shift, frame, at);
    default:
      break;
  }
  if (law.discrete()) return Term(quantile_of(law, log(at), Tail::lower));
  Term place = quantile_term(law, at) + shift;
  if (std::isinf(place.value)) return place;
  return frame.axis == Axis::scaled ? log(place)
                                    : place + (frame.axis == Axis::logit ? logit(frame.origin) : 0);
}

// The mean and its shortfall from the limit add up to that, and the smaller is found directly.
Term Measure::restricted_mean(const Distribution& law, double shift, const Frame& frame,
                              double x) const {
  const bool signless = frame.axis != Axis::linear;
  if (signless && x <= 0) return Term(kInfinity);
  const Frame own = own_frame(frame, shift);
  const double y = standardise(frame, x) - shift;
  const double limit = frame.axis == Axis::logit ? x : restore(own, y);
  const auto reach = [&](double pivot, double end) {
    return mean_reach(law, own, pivot, end, integrand());
  };
  Term mean;
  Term shortfall;
  if (log_tail(law, y, Tail::lower).value < -kLogTwo) {
    shortfall = reach(y, -kInfinity);
    mean = limit - shortfall;
  } else {
    const double pivot = smaller(pivot_of(law), y);
    mean = reach(pivot, y) - reach(pivot, -kInfinity) + restore(own, pivot);
    shortfall = limit - mean;
  }
  if (!signless) return mean + shift;
  return shortfall.value > 0 ? log(mean) - log(shortfall) : Term(kInfinity);
}

// This is the least value of c + E max(X - c, 0) / (1 - probability), and the quantile is where. So
// the quantile's own movement adds only a term of the second order.
Term Measure::tail_mean(const Distribution& law, double shift, const Frame& frame,
                        double probability) const {
  const Frame own = own_frame(frame, shift);
  const double y = probability < 0.5 ? quantile_of(law, log(probability), Tail::lower)
                                     : quantile_of(law, log1p(-probability), Tail::upper);
  if (y == kInfinity) return Term(y);
  const double x = restore(own, y);
  const double pivot = larger(pivot_of(law), y);
  Term excess = mean_reach(law, own, pivot, kInfinity, integrand());
  if (excess.value == kInfinity) return excess;
  excess += (restore(own, pivot) - x) - mean_reach(law, own, pivot, y, integrand());
  if (!law.discrete() && y != kZeroPlace) {
    const Term above = exp(log_tail(law, y, Tail::upper));
    const double density = exp(law.log_density(y).value + log_jacobian(own, x));
    excess += with_value(above, 0) * with_value(above, 0) * (-0.5 / density);
  }
  return linked(excess * (1 / (1 - probability)) + x, shift, frame.axis);
}

}  // namespace fisherlik
