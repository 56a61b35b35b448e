#pragma once

#include <functional>

namespace rotorgas::python {

/// Does `work` on so many threads, or for 0 on all that the process may use. Throws InputError if
/// a limit allows fewer than were asked for.
void on_threads(int threads, const std::function<void()>& work);

/// A forked child would wait for workers that it does not have. They start again on demand.
void end_workers();

}  // namespace rotorgas::python
