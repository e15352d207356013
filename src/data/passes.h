// One pass over a regression's strips, shared among threads in a way that changes no result.
#pragma once

#include "base/system_headers.h"
#include "base/threads.h"
#include "family/kernel_types.h"

namespace fisherlik {

// Every `stride`-th strip. A large stride gives a quick stand-in for a large sample.
struct Strips {
  std::size_t rows = 0;
  std::size_t stride = 1;

  std::size_t count() const { return block_count(block_count(rows, kStripRows), stride); }
  std::size_t index(std::size_t k) const { return k * stride; }
  std::size_t rows_in(std::size_t index) const {
    return std::min(kStripRows, rows - index * kStripRows);
  }
  Strips thinned_to(std::size_t few) const { return {rows, std::max<std::size_t>(1, rows / few)}; }
};

// Calls work(first, last), which gives a result for that run of k, for runs that cover the strips.
// A result holds about `result_size` numbers.
template <class Work>
auto over_strips(const Strips& strips, std::size_t result_size, Work work) {
  const std::size_t most_runs = std::clamp<std::size_t>((1U << 20U) / (result_size + 1), 4, 512);
  const std::size_t length = std::max<std::size_t>(8, block_count(strips.count(), most_runs));
  std::vector<decltype(work(0, 0))> results(block_count(strips.count(), length));
  for_each_block(results.size(), 2, [&](std::size_t run) {
    results[run] = work(run * length, std::min(strips.count(), (run + 1) * length));
  });
  return results;
}

// The sum of what each run gives, taken in pairs to keep its rounding small.
template <class Work>
auto sum_over_strips(const Strips& strips, std::size_t result_size, Work work) {
  auto parts = over_strips(strips, result_size, work);
  for (std::size_t gap = 1; gap < parts.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < parts.size(); i += 2 * gap) parts[i] += parts[i + gap];
  }
  return std::move(parts.at(0));
}

}  // namespace fisherlik
