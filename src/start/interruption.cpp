#include "start/interruption.hpp"

#include <fmt/core.h>

#include <utility>

namespace rotorgas {
namespace {

thread_local const InterruptibleStart* innermost_start = nullptr;

}  // namespace

InterruptibleStart::InterruptibleStart(std::function<bool()> stop,
                                       std::function<void(const std::string&)> tell)
    : stop_(std::move(stop)),
      tell_(std::move(tell)),
      first_asked_(std::chrono::steady_clock::now() + std::chrono::seconds(1)),
      outer_(std::exchange(innermost_start, this)) {}

InterruptibleStart::~InterruptibleStart() { innermost_start = outer_; }

void InterruptibleStart::check(std::size_t count, const char* what) {
  const InterruptibleStart* const start = innermost_start;
  if (start == nullptr) return;
  if (start->tell_) start->tell_(fmt::format("placing the bodies: {} {}", count, what));
  if (!start->stop_) return;
  if (std::chrono::steady_clock::now() >= start->first_asked_ && start->stop_()) {
    throw StartInterrupted();
  }
}

}  // namespace rotorgas
