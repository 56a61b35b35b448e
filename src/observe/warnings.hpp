#pragma once

#include <string>
#include <string_view>

#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// A warning as a constant. An observable defines those that it alone gives in its own file.
struct WarningKind {
  std::string_view name;
  std::string_view text;
  bool bias = false;  ///< as in Warning

  Warning operator()() const { return {std::string(name), std::string(text), bias}; }
};

inline constexpr WarningKind too_short_warning{"too_short",
                                               "the run is too short for a reliable error"};
inline constexpr WarningKind one_value_warning{"one_value", "one value gives no spread"};
inline constexpr WarningKind drift_warning{"drift", "still drifting after equilibration", true};
inline constexpr WarningKind unequilibrated_warning{
    "unequilibrated", "the run has not reached the end of equilibration", true};
inline constexpr WarningKind one_replica_warning{
    "one_replica", "one replica gives no spread, so this is its own error"};
inline constexpr WarningKind same_replicas_warning{
    "same_replicas",
    "all replicas are the same run, so this is its own error; set initial.redraw_velocities = "
    "true"};
inline constexpr WarningKind loose_error_warning{
    "loose_error", "it swings back and forth, so the true error may be well below this one"};
inline constexpr WarningKind fixed_span_warning{
    "fixed_span", "gathered during the run, so it covers the config's span, not the chosen one",
    true};
/// Its text names the counts.
inline constexpr std::string_view missing_replicas_kind = "missing_replicas";

}  // namespace rotorgas
