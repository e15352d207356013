// Work over fixed blocks, so that no result depends on the number of threads.
#pragma once

#include <cstddef>
#include <functional>

namespace fisherlik {

// The host defines these two. The core calls them from the main thread only.
int requested_threads();
void host_check_interrupt();

// Lets the user stop long work. Cheap enough for any loop, and does nothing inside a thread.
void check_interrupt();

// Calls work(i) once for each i below `count`, with threads if there are `least_shared` or more.
// An exception stops the work and reaches the caller.
void for_each_block(std::size_t count, std::size_t least_shared,
                    const std::function<void(std::size_t)>& work);

inline std::size_t block_count(std::size_t rows, std::size_t block_rows) {
  return (rows + block_rows - 1) / block_rows;
}

}  // namespace fisherlik
