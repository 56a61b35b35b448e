#pragma once

// A warning says something of an estimate that is right. One that would be wrong is withheld.

#include <string>
#include <string_view>

#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// A warning as a constant. An observable defines those that it alone gives in its own file.
struct WarningKind {
  std::string_view name;
  std::string_view text;

  Warning operator()() const { return {std::string(name), std::string(text)}; }
};

inline constexpr WarningKind too_short_warning{"too_short",
                                               "the span is too short for a reliable error"};
inline constexpr WarningKind drift_warning{
    "drift", "it changes within the named span, and this is its mean over that span"};
inline constexpr WarningKind one_replica_warning{
    "one_replica", "one replica gives no spread, so this is its own error"};
inline constexpr WarningKind same_replicas_warning{
    "same_replicas",
    "all replicas are the same run, so this is its own error; set initial.redraw_velocities = "
    "true"};
/// The texts of these name the figures.
inline constexpr std::string_view missing_replicas_kind = "missing_replicas";
inline constexpr std::string_view target_not_met_kind = "target_not_met";

}  // namespace rotorgas
