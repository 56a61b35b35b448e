#pragma once

#include <nlohmann/json_fwd.hpp>

#include "observe/estimate.hpp"

namespace rotorgas {

/// The estimates as nested objects, one level for each part of a path, with the species under
/// their own names: {"species": {"rotor": {"impact_rate": {"mean": 1.2, "error": 0.1}}}}.
nlohmann::ordered_json estimates_json(const Estimates& estimates);

/// {"target": {NAME: {"wanted", "reached", "met"}}}; empty without a target.
nlohmann::ordered_json targets_json(const std::vector<TargetResult>& targets);

}  // namespace rotorgas
