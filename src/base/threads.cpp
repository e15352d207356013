#include "base/threads.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace fisherlik {
namespace {

// A refusal ends the work once this many blocks are done.
constexpr std::size_t kBlocksAtOnce = 256;

int& one_thread_holders() {
  static int count = 0;
  return count;
}

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kUnnoticedWait(1);
constexpr std::chrono::milliseconds kBetweenUpdates(200);

struct Calls {
  int open = 0;
  Clock::time_point next_update;
};

Calls& calls() {
  static Calls state;
  return state;
}

void ask_host() {
  static Clock::time_point last = Clock::now();
  const Clock::time_point now = Clock::now();
  if (now - last < std::chrono::milliseconds(50)) return;
  last = now;
  host_check_interrupt();
  if (calls().open == 0 || now < calls().next_update) return;
  calls().next_update = now + kBetweenUpdates;
  host_show_activity();
}

#ifdef _OPENMP
// Linux marks a process that was forked and has started no program of its own since.
bool began_as_fork() {
  constexpr unsigned forked_without_exec = 0x40;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & forked_without_exec) != 0;
}

// GNU OpenMP's threads do not survive a fork, whichever package started them, and a child that
// waits for them hangs. The fork may come before this library is loaded, or after.
const auto kUnforkedProcess = began_as_fork() ? 0 : getpid();

constexpr Clock::duration kLongestSpin = std::chrono::microseconds(500);
constexpr Clock::duration kLongestNap = std::chrono::milliseconds(1);

// The host is asked only by its own thread, which passes an interruption on to the others.
class Team {
 public:
  bool stopped() {
    if (omp_get_ancestor_thread_num(1) == 0 && !stopped_) {
      try {
        ask_host();
      } catch (...) {
        interruption_ = std::current_exception();
        stopped_ = true;
      }
    }
    return stopped_;
  }

  // At OpenMP's own barrier the host's thread would be deaf until the last block ended.
  // It spins and then naps. To yield would cost a whole time slice on a busy machine.
  void finish() {
    ++finished_;
    if (omp_get_thread_num() != 0) return;
    const Clock::time_point start = Clock::now();
    while (finished_ < omp_get_num_threads() && !stopped()) {
      const Clock::duration waited = Clock::now() - start;
      if (waited > kLongestSpin) std::this_thread::sleep_for(std::min(waited / 16, kLongestNap));
    }
  }

  void pass_on_interruption() const {
    if (interruption_) std::rethrow_exception(interruption_);
  }

 private:
  std::atomic<bool> stopped_ = false;
  std::atomic<int> finished_ = 0;
  std::exception_ptr interruption_;
};

Team*& own_team() {
  thread_local Team* team = nullptr;
  return team;
}

void run_shared(std::size_t first, std::size_t last, int threads,
                const std::function<void(std::size_t)>& work) {
  Team team;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    Team* const outer = std::exchange(own_team(), &team);
#pragma omp for schedule(guided) nowait
    for (std::size_t i = first; i < last; ++i) {
      try {
        if (!team.stopped()) work(i);
      } catch (...) {
#pragma omp critical
        failure = std::current_exception();
      }
    }
    team.finish();
    own_team() = outer;
  }
  team.pass_on_interruption();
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

OneThread::OneThread() { ++one_thread_holders(); }
OneThread::~OneThread() { --one_thread_holders(); }

int usable_threads() {
  if (inside_thread() || one_thread_holders() > 0) return 1;
  // A bad option is refused in every build.
  const int requested = requested_threads();
#ifdef _OPENMP
  return getpid() == kUnforkedProcess ? std::min(requested, omp_get_thread_limit()) : 1;
#else
  return std::min(requested, 1);
#endif
}

Activity::Activity() {
  if (calls().open++ == 0) calls().next_update = Clock::now() + kUnnoticedWait;
}
Activity::~Activity() { --calls().open; }

void check_interrupt() {
#ifdef _OPENMP
  if (Team* team = own_team()) {
    // This only ends the block. What reaches the caller is the host's own exception.
    if (team->stopped()) throw std::exception();
    return;
  }
#endif
  if (!inside_thread()) ask_host();
}

void Progress::reach(std::size_t done) {
  check_interrupt();
  if (inside_thread() || Clock::now() < next_) return;
  next_ = Clock::now() + kBetweenUpdates;
  host_show_progress(label_, static_cast<double>(done), static_cast<double>(total_), !shown_);
  shown_ = true;
}

void for_each_block(std::size_t count, std::size_t least_shared,
                    const std::function<void(std::size_t)>& work) {
  [[maybe_unused]] const int threads = count >= least_shared ? usable_threads() : 1;
#ifdef _OPENMP
  if (threads > 1) {
    for (std::size_t first = 0; first < count; first += kBlocksAtOnce) {
      run_shared(first, std::min(count, first + kBlocksAtOnce), threads, work);
    }
    return;
  }
#endif
  for (std::size_t i = 0; i < count; ++i) {
    work(i);
    if (i > 0) check_interrupt();
  }
}

}  // namespace fisherlik
