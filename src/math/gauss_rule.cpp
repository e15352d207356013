#include "math/gauss_rule.h"

#include <algorithm>
#include <cmath>

namespace fisherlik {
namespace {

// A polynomial with a smaller mean square than this is 0 on every point, but for rounding.
constexpr double kLeastNorm = 1e-11;

}  // namespace

// Chebyshev's algorithm. A row holds the sums of one polynomial times each power.
GaussRules::GaussRules(const Moments& moments) : total_(moments[0]) {
  Moments before{};
  Moments last{};
  for (std::size_t power = 0; power < last.size(); ++power) last[power] = moments[power] / total_;
  centres_[0] = last[1];
  for (int k = 1; k < kMostNodes; ++k) {
    Moments next{};
    for (int power = k; power < 2 * kMostNodes - k; ++power)
      next[power] =
          last[power + 1] - centres_[k - 1] * last[power] - couplings_[k - 1] * before[power];
    if (!(next[k] > kLeastNorm)) return;
    centres_[k] = next[k + 1] / next[k] - last[k] / last[k - 1];
    couplings_[k] = next[k] / last[k - 1];
    before = last;
    last = next;
    size_ = k + 1;
  }
}

// Golub and Welsch's method.
GaussRules::Rule GaussRules::rule(int size) const {
  size = std::min(size, size_);
  if (size == 1) return {Vector::Constant(1, centres_[0]), Vector::Constant(1, total_)};
  Matrix recurrence = Matrix::Zero(size, size);
  for (int k = 0; k < size; ++k) {
    recurrence(k, k) = centres_[k];
    if (k > 0) recurrence(k, k - 1) = recurrence(k - 1, k) = std::sqrt(couplings_[k]);
  }
  const Spectrum found = spectrum(recurrence);
  return {found.values.cwiseMax(-1).cwiseMin(1),
          total_ * found.vectors.row(0).transpose().cwiseAbs2()};
}

}  // namespace fisherlik
