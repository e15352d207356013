// The special functions, for the tests alone.
#include "bridge.h"
#include "math/threads.h"

using namespace fisherlik;

// A column of values and one of slopes, from the kernels that are in use.
// [[Rcpp::export(rng = false)]]
SEXP core_special(int which, const Rcpp::NumericVector& x) {
  std::vector<double> padded(x.begin(), x.end());
  padded.resize(4 * block_count(padded.size(), 4), 0.5);
  Matrix results(padded.size(), 2);
  all_families().front()->kernels().special_values(which, padded.data(), padded.size(),
                                                   results.data());
  return to_r(Matrix(results.topRows(x.size())));
}
