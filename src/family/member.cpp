#include "family/member.h"

namespace fisherlik {
namespace {

// A tail this large keeps its digits as the complement of an integrated one.
constexpr double kLeastOtherTail = 0.01;

double log_sum(double a, double b) {
  return a == -kInfinity ? b : larger(a, b) + log1p(exp(-abs(b - a)));
}

double escape_of(const Family& family, double main) {
  const double coordinate = family.link(family.main, family.plain_frame()).from_user(main);
  if (!std::isinf(coordinate) || family.is_built) return 0;
  const Role role = family.parameters[family.main].role;
  const bool inverse = role == Role::rate || role == Role::probability;
  const double direction = (coordinate > 0) == inverse ? -1 : 1;
  // Counts that pile up on an end of their range are a law like any other.
  return family.axis() != Axis::count || (family.support == Support::counts && direction > 0)
             ? direction
             : 0;
}

Frame frame_of_member(const Family& family, const Known& values, const Units& data) {
  Frame plain = family.plain_frame();
  plain.trials = values.trials;
  if (family.takes_unit_from_data() && !std::isnan(data.origin))
    return family.frame_at(data.origin, data.unit, values.trials);
  if (family.is_built) return plain;
  const double origin = family.axis() == Axis::linear ? values[family.main]
                        : std::isnan(data.origin)     ? 0.5
                                                      : data.origin;
  return family.frame_for(values.fixed, origin, values.trials);
}

}  // namespace

Member::Member(const Family& family, const Known& values, const Units& data)
    : family_(family),
      values_(values),
      frame_(frame_of_member(family, values, data)),
      law_(family.distribution(family.law_of(values.fixed, frame_), frame_)),
      escape_(escape_of(family, values[family.main])) {}

double Member::log_mass(const Interval& range) const {
  if (range.lower == -kInfinity && range.upper == kInfinity) return 0;
  if (escape_ != 0)
    return (escape_ > 0 ? range.upper == kInfinity : range.lower == -kInfinity) ? 0 : -kInfinity;
  if (range.lower < range.upper) {
    const Tail tail =
        range.upper == kInfinity || standardise(frame_, range.lower) > law_->bulk().centre
            ? Tail::upper
            : Tail::lower;
    const auto plain = [&](double x) {
      return std::isinf(x) ? 0
                           : family_.plain_tail(law_->discrete() ? std::floor(x) : x, values_.fixed,
                                                values_.trials, tail);
    };
    // Tails that underflow or cancel need the integral.
    const double lower = plain(range.lower);
    const double mass = abs(plain(range.upper) - lower);
    if (mass > 1e-280 && mass > 1e-4 * lower) return log(mass);
  }
  Interval ends{standardise(frame_, range.lower), standardise(frame_, range.upper)};
  if (law_->discrete()) ends = {std::floor(ends.lower), std::floor(ends.upper)};
  return ends.lower < ends.upper ? log_probability(*law_, ends, ends.upper - ends.lower).value
                                 : -kInfinity;
}

double Member::log_density(double x, const Interval& window) const {
  const double y = standardise(frame_, x);
  const Bulk bulk = law_->bulk();
  const bool unseen =
      x < window.lower || x > window.upper || (x == window.lower && law_->discrete());
  if (!std::isfinite(y) || y < bulk.lowest || y > bulk.highest || unseen || escape_ != 0 ||
      (frame_.has_atom && x == 0))
    return -kInfinity;
  const double whole = law_->log_density(y).value;
  return std::isnan(whole) ? -kInfinity : whole + log_jacobian(frame_, x) - log_mass(window);
}

double Member::cdf(double x, const Interval& window) const {
  return smaller(exp(log_mass({window.lower, smaller(x, window.upper)}) - log_mass(window)), 1);
}

Interval Member::log_tails_within(const Interval& range, double share,
                                  const Interval& window) const {
  if (range.lower == range.upper && window.lower == -kInfinity && window.upper == kInfinity) {
    const double below = log_mass({-kInfinity, range.lower});
    return {below,
            below < -kLeastOtherTail ? log1p(-exp(below)) : log_mass({range.lower, kInfinity})};
  }
  const double whole = log_mass(window);
  const double inside = log_mass(range);
  return {log_sum(log_mass({window.lower, range.lower}), inside + log(share)) - whole,
          log_sum(log_mass({range.upper, window.upper}), inside + log1p(-share)) - whole};
}

// Works from the end whose tail is smaller there.
double Member::quantile(double probability, const Interval& window) const {
  if (escape_ != 0)
    return family_.axis() == Axis::scaled && escape_ < 0
               ? 0
               : restore({frame_.axis, 0.5}, escape_ * kInfinity);
  const double inside = log_mass(window);
  const double below = log_sum(log_mass({-kInfinity, window.lower}), inside + log(probability));
  const double above = log_sum(log_mass({window.upper, kInfinity}), inside + log1p(-probability));
  return restore(frame_, below <= above ? quantile_of(*law_, below, Tail::lower)
                                        : quantile_of(*law_, above, Tail::upper));
}

// Rejection is quick unless the window is improbable, and inversion is exact when it is.
double Member::draw(const Interval& window) const {
  if (!family_.has_draws && !envelope_ && law_->modes().size() == 1 && !frame_.has_atom &&
      family_.share_of == ShareOf::nothing)
    envelope_.emplace(*law_);
  for (int attempt = 0; attempt < 30 && escape_ == 0 && (family_.has_draws || envelope_);
       ++attempt) {
    const double x = envelope_ ? restore(frame_, envelope_->draw())
                               : family_.draw(values_.fixed, values_.trials);
    if (x > window.lower && x <= window.upper) return x;
  }
  return quantile(draw_uniform(), window);
}

Values Member::memberships(const Interval& range) const {
  Values shares = values_of(
      law_->log_shares({standardise(frame_, range.lower), standardise(frame_, range.upper)}));
  double whole = -kInfinity;
  for (const double share : shares) whole = log_sum(whole, share);
  for (double& share : shares) share = exp(share - whole);
  return shares;
}

Term log_term(const Family& family, const Values& values, double trials, double x, Piece piece) {
  if (std::isnan(x)) return Term(x);
  const bool inside = x > 0 && x < (family.axis() == Axis::logit ? 1 : kInfinity);
  const Frame frame =
      family.frame_for(values, inside || family.axis() == Axis::linear ? x : 0.5, trials);
  Terms links(family.size());
  for (int j = 0; j < family.size(); ++j) {
    const Link link = family.link(j, frame);
    const double coordinate = link.from_user(values[j]);
    if (!std::isfinite(coordinate) || !link.allows(coordinate)) return Term(kNaN);
    links[j] = link.from_user_term(Term::variable(values[j], j));
  }
  const Terms law = family.to_law(links, frame);
  const auto member = family.distribution(values_of(law), frame);
  const double y = standardise(frame, x);
  if (piece != Piece::density)
    return compose(log_tail(*member, y, piece == Piece::cdf ? Tail::lower : Tail::upper), law);
  if (!std::isfinite(y) || (member->discrete() && (y < 0 || y != std::floor(y))))
    return Term(-kInfinity);
  return compose(member->log_density(y), law) + log_jacobian(frame, x);
}

}  // namespace fisherlik
