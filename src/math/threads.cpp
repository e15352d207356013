#include "math/threads.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace fisherlik {
namespace {

constexpr std::size_t kBlocksBetweenChecks = 256;

#ifdef _OPENMP
// OpenMP's threads do not survive a fork, and a child that waits for them hangs.
const auto kLoadingProcess = getpid();

int usable_threads() {
  if (inside_thread() || getpid() != kLoadingProcess) return 1;
  return std::min(requested_threads(), omp_get_thread_limit());
}

void run_shared(std::size_t first, std::size_t last, int threads,
                const std::function<void(std::size_t)>& work) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(guided) num_threads(threads)
  for (std::size_t i = first; i < last; ++i) {
    try {
      work(i);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}
#endif

}  // namespace

bool inside_thread() {
#ifdef _OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

void check_interrupt() {
  using Clock = std::chrono::steady_clock;
  if (inside_thread()) return;
  static Clock::time_point last = Clock::now();
  const Clock::time_point now = Clock::now();
  if (now - last < std::chrono::milliseconds(50)) return;
  last = now;
  host_check_interrupt();
}

void Progress::reach(std::size_t done) {
  check_interrupt();
  if (inside_thread() || Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(200);
  host_show_progress(label_, static_cast<double>(done), static_cast<double>(total_), !shown_);
  shown_ = true;
}

void for_each_block(std::size_t count, std::size_t least_shared,
                    const std::function<void(std::size_t)>& work) {
#ifdef _OPENMP
  const int threads = count >= least_shared ? usable_threads() : 1;
  if (threads > 1) {
    for (std::size_t first = 0; first < count; first += kBlocksBetweenChecks) {
      run_shared(first, std::min(count, first + kBlocksBetweenChecks), threads, work);
      check_interrupt();
    }
    return;
  }
#else
  // A bad option is refused in every build.
  if (count >= least_shared) requested_threads();
#endif
  for (std::size_t i = 0; i < count; ++i) {
    work(i);
    if (i > 0) check_interrupt();
  }
}

}  // namespace fisherlik
