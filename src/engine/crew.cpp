#include "engine/crew.hpp"

#include <tbb/global_control.h>

namespace rotorgas {

void Crew::muster() {
  if (rehearsal) return;
  threads_ = std::min<std::size_t>(
      tbb::this_task_arena::max_concurrency(),
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  threads_ = std::min(threads_, most_threads_);
}

}  // namespace rotorgas
