#pragma once

#include <span>

#include "collision/response/event_rules.hpp"

namespace rotorgas {

/// Sets one of `bodies` for each of `states`, with the bits of EventRules::body_at().
void bodies_at(const EventRules& rules, std::span<const BodyState> states, double time,
               Body* bodies);

}  // namespace rotorgas
