#pragma once

// TBB starts its workers from one another, so one that cannot start aborts the process. Many limits
// can stop a thread, and some count those of other processes too. Only a trial answers for all.

#include <string>

namespace rotorgas {

/// How many more workers, up to `wanted`, can start now beside the threads that write and watch.
int room_for_workers(int wanted);

/// Throws the InputError for a caller who asked for `threads`, where only `possible` can run.
[[noreturn]] void refuse_threads(int threads, int possible);

/// The message for a thread that failed to start.
std::string thread_failure();

}  // namespace rotorgas
