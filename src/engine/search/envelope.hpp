#pragma once

#include <cstdint>
#include <vector>

#include "engine/schedule/window_context.hpp"

namespace rotorgas {

class Envelope {
 public:
  Envelope(const WindowContext& context, SolverStats& stats)
      : rules_(context.rules),
        history_(context.history),
        broadphase_(context.broadphase),
        frame_(context.broadphase.frame()),
        stats_(stats) {}

  /// Makes the body's proxies hold every flight that it has had in this window after `since`.
  void publish(std::uint32_t body, double since);

 private:
  const EventRules& rules_;
  const History& history_;
  Broadphase& broadphase_;
  const WindowFrame& frame_;
  SolverStats& stats_;
  std::vector<Corner> corners_;
  Probe probe_{};
};

}  // namespace rotorgas
