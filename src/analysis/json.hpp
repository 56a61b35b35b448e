#pragma once

#include <nlohmann/json.hpp>

#include "observe/estimate.hpp"

namespace rotorgas {

using Json = nlohmann::ordered_json;

/// As it is printed: with a line break at its end, and with any bytes that are no UTF-8 replaced.
inline std::string json_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// The estimates as nested objects, one level for each part of a path, with the species under
/// their own names: {"species": {"rotor": {"impact_rate": {"mean": 1.2, "error": 0.1}}}}.
Json estimates_json(const Estimates& estimates);

/// {"target": {NAME: {"wanted", "reached", "met"}}}; empty without a target.
Json targets_json(const std::vector<TargetResult>& targets);

}  // namespace rotorgas
