// Data in whatever form, as a log-likelihood in a family's own coordinates.
#pragma once

#include "family/family.h"

namespace fisherlik {

struct Sample;

class Evidence {
 public:
  virtual ~Evidence() = default;

  virtual const Frame& frame() const = 0;
  virtual double size() const = 0;
  // The values that a law's support must cover.
  virtual Interval extremes() const = 0;
  // Null for sufficient statistics.
  virtual const Sample* sample() const { return nullptr; }
  virtual bool in_memory() const { return true; }
  // Whether nothing is censored or truncated.
  virtual bool complete() const { return true; }
  virtual bool truncated() const { return false; }
  // The range that could be seen, if nothing is censored and it is the same for every row.
  virtual std::optional<Interval> common_window() const { return Interval{-kInfinity, kInfinity}; }

  virtual Total log_likelihood(const Values& law) const = 0;
  // The part of the log-likelihood that log_likelihood() leaves out.
  virtual double constant() const = 0;
  virtual Term expected_information(const Values& law) const = 0;
};

}  // namespace fisherlik
