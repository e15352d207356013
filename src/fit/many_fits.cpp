#include "fit/many_fits.h"

#include "base/threads.h"
#include "family/family.h"

namespace fisherlik {

std::vector<Outcome> fit_each(std::size_t count, const std::function<Fit(std::size_t)>& fit_one) {
  using Clock = std::chrono::steady_clock;
  static_cast<void>(avx2_wanted());
  std::vector<Outcome> outcomes(count);
  Progress progress("Fitting", count);
  // The count moves only between shares, so threads are given as much as they finish quickly.
  auto share = 2 * static_cast<std::size_t>(requested_threads());
  for (std::size_t first = 0; first < count;) {
    const Clock::time_point start = Clock::now();
    const std::size_t size = std::min(share, count - first);
    for_each_block(size, 2, [&](std::size_t k) {
      try {
        outcomes[first + k].fit = fit_one(first + k);
      } catch (const Refusal& refusal) {
        outcomes[first + k].refusal = refusal;
      }
    });
    progress.reach(first += size);
    if (Clock::now() - start < std::chrono::milliseconds(20)) share *= 8;
  }
  return outcomes;
}

}  // namespace fisherlik
