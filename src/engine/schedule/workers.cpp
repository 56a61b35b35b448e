#include "engine/schedule/workers.hpp"

#include <tbb/global_control.h>

namespace rotorgas {

void Workers::update_count() {
  if (simulated) return;
  available_ = std::min<std::size_t>(
      tbb::this_task_arena::max_concurrency(),
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  available_ = std::min(available_, most_threads_);
  threads_ = governor && governor->wants_one_thread() ? 1 : available_;
}

void Workers::note_stretch(double work, double seconds) {
  if (governor) governor->note(work, seconds);
  update_count();
}

}  // namespace rotorgas
