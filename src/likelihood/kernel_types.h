// The plain data that pass between the core and its kernels, of which there are two builds.
#pragma once

#include <cstddef>

namespace fisherlik {

// The scale on which a family sees its data. See frame.h.
enum class Axis { count, linear, scaled, log, logit };

// Where an axis has its zero and its unit, chosen near the data so that their own units vanish.
struct Frame {
  Axis axis = Axis::count;
  double origin = 0;
  double unit = 1;
  double trials = 1;  // of a binomial count
};

// Valid observations with positive weights. No weights means one each.
struct Rows {
  const double* x = nullptr;
  const double* weights = nullptr;
  std::size_t size = 0;

  double weight(std::size_t i) const { return weights != nullptr ? weights[i] : 1; }
};

// Sufficient statistics, centred so that they keep their digits and merge without cancellation.
struct Summary {
  double n = 0;
  double origin = 0;  // a value near the centre, in the data's units
  double offset = 0;  // from there to the centre, along the family's axis
  double spread = 0;  // about the centre: each reduction in reductions.h defines its own
  double total = 0;   // of counts
  double min = 0;
  double max = 0;
};

// A weighted sum of log-likelihood terms, with its derivatives in the law's coordinates.
struct TermSum {
  double value = 0;
  double gradient[3] = {};
  double hessian[6] = {};
  double magnitude = 0;
};

using SumKernel = TermSum (*)(const Rows& rows, const Frame& frame, const double* law);

struct Kernels {
  SumKernel log_densities = nullptr;
  // Half the work, for when the third coordinate is fixed.
  SumKernel log_densities_of_two = nullptr;
  // Null for a family whose tails have no closed form.
  SumKernel log_cdfs = nullptr;
  SumKernel log_survivals = nullptr;

  // One pass over unweighted values, valid or not. False if the careful path must decide.
  bool (*quick_summary)(const double* x, std::size_t size, Summary& summary) = nullptr;
  // With offsets and spreads, each row is itself the summary of a group.
  Summary (*careful_summary)(const Rows& rows, const double* offsets,
                             const double* spreads) = nullptr;
};

// The AVX2 kernels of the family at this place in the table, or null if they cannot run here.
const Kernels* vector_kernels(std::size_t family);

}  // namespace fisherlik
