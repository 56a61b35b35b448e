#include "start/interruption.hpp"

#include <utility>

namespace rotorgas {
namespace {

thread_local const InterruptibleStart* innermost_start = nullptr;

}  // namespace

InterruptibleStart::InterruptibleStart(std::function<bool()> stop)
    : stop_(std::move(stop)),
      first_asked_(std::chrono::steady_clock::now() + std::chrono::seconds(1)),
      outer_(std::exchange(innermost_start, this)) {}

InterruptibleStart::~InterruptibleStart() { innermost_start = outer_; }

void InterruptibleStart::check() {
  const InterruptibleStart* const start = innermost_start;
  if (start == nullptr || !start->stop_) return;
  if (std::chrono::steady_clock::now() >= start->first_asked_ && start->stop_()) {
    throw StartInterrupted();
  }
}

}  // namespace rotorgas
