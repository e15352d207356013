// A density on a line, known up to a constant, tabulated finely enough to integrate anywhere.
#pragma once

#include <functional>

#include "math/quadrature.h"

namespace fisherlik {

using LogDensity = std::function<double(double)>;

struct DensityTable {
  std::vector<double> breaks;
  // The normalised log density at each panel's nodes, panel after panel.
  std::vector<double> log_heights;
  // The probability beyond each end of the table.
  std::array<double, 2> beyond{};
  // The log of the constant that was divided out: infinite if the density cannot be normalised, and
  // NaN if a pole holds more of it than doubles can resolve.
  double log_mass = kNaN;

  double log_density(double at) const;
  double probability(double from, double to) const;
  std::vector<double> quantiles(const std::vector<double>& probabilities) const;
  double quantile(double probability) const { return quantiles({probability})[0]; }
  // Infinite if the integrand has not died away by an end of the table.
  double expectation(const std::function<double(double)>& function) const;
};

struct Territory {
  double lower;
  double upper;
  // Whether the density may go on past each end, and then whether it falls as a power of the
  // distance or exponentially.
  std::array<bool, 2> open;
  bool power_tails;
  // Places near which there may be a peak, and the narrowest width to expect there.
  std::vector<double> landmarks;
  double width;
  // Further single places to look.
  std::vector<double> probes;
};

// Looks widely for peaks, so the density must be cheap.
DensityTable tabulate_density(const LogDensity& log_density, const Territory& territory);

struct Refinement {
  double tolerance;
  int most_splits;
  double most_error;
};

// From panels between these breaks. `beyond` is relative to exp(top), which is about the peak.
DensityTable table_over(std::vector<double> breaks, const std::array<double, 2>& beyond,
                        const LogDensity& log_density, double top, const Refinement& refinement);

}  // namespace fisherlik
