#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstddef>

#include "spatial/plain_threads.hpp"

namespace rotorgas {

/// Runs `part(begin, end)` over `parts` equal shares of [0, size), in parallel if there are
/// several.
template <class Part>
void for_each_share(std::size_t size, std::size_t parts, Part&& part) {
  const auto share = [&](std::size_t k) { part(size * k / parts, size * (k + 1) / parts); };
  if (parts == 1) return share(0);
#ifdef ROTORGAS_PLAIN_THREADS
  on_plain_threads(parts, share);
#else
  // Isolation keeps a waiting thread from wandering off into another run of an ensemble.
  tbb::this_task_arena::isolate([&] {
    // With a share for each thread, the same thread gets the same share every time.
    if (parts <= static_cast<std::size_t>(tbb::this_task_arena::max_concurrency())) {
      tbb::parallel_for(std::size_t{0}, parts, share, tbb::static_partitioner());
    } else {
      tbb::parallel_for(std::size_t{0}, parts, share);
    }
  });
#endif
}

/// How many shares a loop over `size` cheap items is worth cutting into.
inline std::size_t share_count(std::size_t size) {
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  return threads == 1 ? 1 : std::clamp<std::size_t>(size / 2048, 1, 4 * threads);
}

}  // namespace rotorgas
