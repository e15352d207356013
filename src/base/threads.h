// Work over fixed blocks, so that no result depends on the number of threads.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace fisherlik {

// The host defines these. The core calls them from the main thread only.
int requested_threads();
void host_check_interrupt();
void host_show_progress(const char* label, double done, double total, bool first);
void host_show_activity();

bool inside_thread();
// As many as were requested, or 1 where threads are absent or unsafe.
int usable_threads();

// While one of these lasts, all work stays on the main thread, because it calls the host.
struct OneThread {
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread(OneThread&&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  OneThread& operator=(OneThread&&) = delete;
  ~OneThread();
};

// Marks a call from the host. Once the outermost is a second old, check_interrupt() shows that work
// goes on, so even a search whose length is unknown does.
class Activity {
 public:
  Activity();
  Activity(const Activity&) = delete;
  Activity(Activity&&) = delete;
  Activity& operator=(const Activity&) = delete;
  Activity& operator=(Activity&&) = delete;
  ~Activity();
};

// Lets the user stop long work. Cheap enough for any loop, in any thread.
void check_interrupt();

// Calls work(i) once for each i below `count`, with threads if there are `least_shared` or more.
// An exception stops the work and reaches the caller.
void for_each_block(std::size_t count, std::size_t least_shared,
                    const std::function<void(std::size_t)>& work);

// Shows how far long work has come, once it has turned out to be long, and lets the user stop it.
class Progress {
 public:
  Progress(const char* label, std::size_t total) : label_(label), total_(total) {}
  void reach(std::size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  const char* label_;
  std::size_t total_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool shown_ = false;
};

inline std::size_t block_count(std::size_t rows, std::size_t block_rows) {
  return (rows + block_rows - 1) / block_rows;
}

}  // namespace fisherlik
