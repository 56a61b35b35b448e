#pragma once

// Placing very many bodies densely takes minutes, and leaves nothing to save on the way.

#include <chrono>
#include <exception>
#include <functional>
#include <string>

namespace rotorgas {

struct StartInterrupted : std::exception {
  const char* what() const noexcept override { return "the placing of bodies was stopped"; }
};

/// While it lives, a start on this thread throws StartInterrupted once `stop` says yes. That is
/// asked only after a second, so a quick start always comes to its end. `tell` hears how far the
/// start has come, at every round.
class InterruptibleStart {
 public:
  explicit InterruptibleStart(std::function<bool()> stop,
                              std::function<void(const std::string&)> tell = {});
  InterruptibleStart(const InterruptibleStart&) = delete;
  InterruptibleStart& operator=(const InterruptibleStart&) = delete;
  ~InterruptibleStart();

  /// For each round of a long loop, outside its parallel parts. It has `count` of `what` to do.
  static void check(std::size_t count, const char* what);

 private:
  std::function<bool()> stop_;
  std::function<void(const std::string&)> tell_;
  std::chrono::steady_clock::time_point first_asked_;
  const InterruptibleStart* outer_;
};

}  // namespace rotorgas
