// Loops over the rows of a node.
#pragma once

#include <numeric>

#include "base/threads.h"
#include "math/set_rows.h"
#include "tape/graph.h"

namespace fisherlik {

inline constexpr std::size_t kRowsAtOnce = 2048;
// Below this many rows, a loop that is vectorised costs more to set up than it saves.
inline constexpr Slot kFewForVectors = 16;

// work(block, first row, last row), in threads if there are many.
template <class Work>
void over_rows(std::size_t size, Work work) {
  if (size <= kRowsAtOnce) return work(0, 0, size);
  for_each_block(block_count(size, kRowsAtOnce), 8, [&](std::size_t block) {
    work(block, block * kRowsAtOnce, std::min(size, (block + 1) * kRowsAtOnce));
  });
}

inline Operand operand(const double* all, Span span) {
  return {all + span.first, span.size == 1 ? 0U : 1U};
}

// Eight running sums, so that no addition waits for the one before.
template <class Term>
double sum_of(std::size_t size, Term term) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + 8 <= size; i += 8) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) sums[k] += term(i + k);
  }
  for (; i < size; ++i) sums[0] += term(i);
  return size < 8 ? sums[0] : std::accumulate(sums.begin(), sums.end(), 0.0);
}

// In blocks, to keep the rounding error small.
inline double total_of(const double* values, std::size_t size) {
  if (size <= 512) return sum_of(size, [values](std::size_t i) { return values[i]; });
  return total_of(values, size / 2) + total_of(values + size / 2, size - size / 2);
}

inline double dot_of(const double* a, const double* b, std::size_t size) {
  return sum_of(size, [=](std::size_t i) { return a[i] * b[i]; });
}

inline void add_multiple(double* to, const double* from, double factor, std::size_t size) {
  set_rows(to, 0, size, [=](std::size_t i) { return to[i] + factor * from[i]; });
}

// A zero gives 0 whatever it multiplies: the side that ifelse() left may hold NaN, and the root of
// a zero in the data has an infinite slope.
inline double strict_times(double a, double b) {
  const double product = a * b;
  return std::isnan(product) && (a == 0 || b == 0) ? 0 : product;
}

// The same for these rows of `weights` and `values`. Returns the sum.
inline double weighted(const double* weights, const Operand& values, std::size_t first,
                       std::size_t rows, double* to) {
  with_reader(values, [&](auto value) {
    set_rows(to, 0, rows, [=](std::size_t i) { return weights[first + i] * value(first + i); });
  });
  const double total = sum_of(rows, [to](std::size_t i) { return to[i]; });
  if (!std::isnan(total)) return total;
  for (std::size_t i = 0; i < rows; ++i)
    to[i] = strict_times(weights[first + i], values[first + i]);
  return total_of(to, rows);
}

// That sum alone.
inline double weighted_sum(const double* weights, const Operand& values, std::size_t first,
                           std::size_t rows) {
  double total = 0;
  with_reader(values, [&](auto value) {
    total = sum_of(rows, [=](std::size_t i) { return weights[first + i] * value(first + i); });
  });
  if (!std::isnan(total)) return total;
  return sum_of(rows,
                [&](std::size_t i) { return strict_times(weights[first + i], values[first + i]); });
}

}  // namespace fisherlik
