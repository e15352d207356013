// One member of a family, and what follows from its density and tails.
#pragma once

#include "family/definition.h"

namespace fisherlik {

inline constexpr double kNegligibleLog = -42;
inline constexpr double kOverflowingPlace = 1e290;

// Values are on the family's axis, and derivatives are in the law's coordinates.
class Distribution {
 public:
  virtual ~Distribution() = default;
  virtual bool discrete() const = 0;
  virtual Bulk bulk() const = 0;
  // Whether the log density of a count of 0 keeps its digits as that count becomes certain.
  virtual bool is_exact_at_zero() const { return false; }
  virtual Term log_density(double y) const = 0;
  virtual Terms log_densities(const Values& places) const;
  // For a value strictly inside the axis's own range. None if there is no closed form.
  virtual std::optional<Term> closed_log_tail(double, Tail) const { return std::nullopt; }

  // A law that is made of others gives log P(lower < Y <= upper) from theirs, for a range that
  // leaves out something and takes in something.
  virtual std::optional<Term> log_mass_of_parts(const Interval&, double /*width*/) const {
    return std::nullopt;
  }
  // Where its density may have a peak.
  virtual std::vector<Bulk> modes() const { return {bulk()}; }
  // For a mixture, the log of each component's weight times its density at y, or its mass.
  virtual Terms log_shares(const Interval& /*range, with equal ends for a density*/) const {
    return {};
  }
};

// log P(Y <= y) or log P(Y > y).
Term log_tail(const Distribution& distribution, double y, Tail tail);

// The log tails at a run of values that goes inward from that tail. Where one is near the last,
// only the step between them is integrated, which takes three densities and not some hundred.
class TailSweep {
 public:
  TailSweep(const Distribution& distribution, Tail tail)
      : distribution_(distribution), tail_(tail) {}
  Term next(double y);

 private:
  const Distribution& distribution_;
  Tail tail_;
  double last_ = kNaN;
  // The last tail is exp(base_) * (1 + gained_), and the density there is exp(base_) * density_.
  Term base_;
  Term gained_;
  Term density_;
};

// Two log tails that differ by less than this would cancel, so the range between is integrated.
inline constexpr double kLeastTailGap = 1e-3;

// log P(lower < Y <= upper). `width` is their difference, which the caller may know more exactly.
Term log_probability(const Distribution& distribution, const Interval& range, double width);

// The least value whose lower tail has grown, or whose upper tail has shrunk, to this size.
double quantile_of(const Distribution& distribution, double log_size, Tail tail);

// A continuous law's quantile, with its derivatives.
Term quantile_term(const Distribution& distribution, double probability);

// The log of the integral or sum of a function that is given as a density, from each of its modes.
Term log_integral(const Distribution& function, const Interval& range);

// The log of the density's integral over a range, with no use of any closed tail.
double log_mass_within(const Distribution& distribution, const Interval& range);

// The expected information in one observation from (lower, upper], as the Hessian of the result.
Term score_variance(const Distribution& distribution, const Interval& range);

}  // namespace fisherlik
