// The plain data that pass between the core and its kernels, of which there are two builds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fisherlik {

// The scale on which a family sees its data. See frame.h.
enum class Axis { count, linear, scaled, log, logit };

// Where an axis has its zero and its unit, chosen near the data so that their own units vanish.
struct Frame {
  Axis axis = Axis::count;
  double origin = 0;
  double unit = 1;
  double trials = 1;    // of a binomial count
  double softness = 0;  // how far a cusp in the density is rounded off, in scales
  bool truncated = false;
  bool has_atom = false;  // whether 0 has a probability of its own, and so a place of its own
};

// Below the place of any double on a log or logit axis.
inline constexpr double kZeroPlace = -1e4;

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

// Sets the parts of a weighted sum of terms, and returns the sum of their sizes.
using SumKernel = double (*)(const Rows& rows, const Frame& frame, const double* law,
                             double* parts);

// A regression works through its rows in strips, in which each row has a law of its own.
inline constexpr std::size_t kStripRows = 128;

// Any number of arrays, each with a value for each row of a strip.
class StripArrays {
 public:
  StripArrays() = default;
  explicit StripArrays(int count) { resize(count); }

  int count() const { return static_cast<int>(values_.size() / kStripRows); }
  void resize(int count) { values_.resize(count * kStripRows); }
  void clear() { std::fill(values_.begin(), values_.end(), 0.0); }
  double* operator[](int k) { return values_.data() + k * kStripRows; }
  const double* operator[](int k) const { return values_.data() + k * kStripRows; }

 private:
  std::vector<double> values_;
};

// Places past `size` hold harmless values.
struct StripRows {
  StripArrays coordinates;
  double x[kStripRows];
  double trials[kStripRows];
  std::size_t size = 0;
  bool one_law = false;  // whether the rows are known to have the same coordinates
};

// An array for each part of the rows' terms, in the order of math/term.h.
using StripTerms = StripArrays;

using StripKernel = void (*)(const StripRows& rows, const Frame& frame, StripTerms& terms);

// Columns of kStripRows values each, whose starts are `stride` apart.
struct StripColumns {
  const double* first;
  std::size_t count;
  std::size_t stride = kStripRows;

  const double* operator[](std::size_t j) const { return first + j * stride; }
};

struct StripAlgebra {
  using Combine = void (*)(const StripColumns& columns, const double* coefficients, double* out);

  Combine combine = nullptr;
  // In twice the precision, for sums that cancel.
  Combine combine_exactly = nullptr;
  // Adds a' diag(weights) b to a matrix stored by columns. With `lower`, entries above the
  // diagonal may be left out.
  void (*add_products)(const StripColumns& a, const double* weights, const StripColumns& b,
                       bool lower, double* out, std::size_t out_stride) = nullptr;
  // Adds a' values.
  void (*add_sums)(const StripColumns& a, const double* values, double* out) = nullptr;
};

// One that was not built is null.
struct Kernels {
  SumKernel log_densities = nullptr;
  // Half the work, for when the last coordinate is the ladder's and is fixed.
  SumKernel log_densities_but_last = nullptr;
  SumKernel log_cdfs = nullptr;
  SumKernel log_survivals = nullptr;

  StripKernel strip_densities = nullptr;
  StripKernel strip_survivals = nullptr;
  // Whether a strip's NaN is a row that is left to the family's Distribution.
  bool leaves_gaps = false;
  StripAlgebra algebra;
  void (*special_values)(int which, const double* x, std::size_t size, double* out) = nullptr;

  // One pass over unweighted values, valid or not. False if the careful path must decide.
  bool (*quick_summary)(const double* x, std::size_t size, Summary& summary) = nullptr;
  // With offsets and spreads, each row is itself the summary of a group.
  Summary (*careful_summary)(const Rows& rows, const double* offsets,
                             const double* spreads) = nullptr;
};

// Of the family at this place in the table. Those for AVX2 are null if they cannot run here.
const Kernels& baseline_kernels(std::size_t family);
const Kernels* avx2_kernels(std::size_t family);

}  // namespace fisherlik
