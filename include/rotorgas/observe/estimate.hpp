#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotorgas {

/// Why an estimate or its error should not be trusted.
struct Warning {
  std::string kind;   ///< a fixed word for programs to test, such as "drift" or "too_short"
  std::string text;   ///< for people; it may change between versions
  bool bias = false;  ///< the mean itself may be off, which averaging over replicas cannot mend
  std::int64_t replicas = 0;  ///< how many replicas it speaks of; 0 in a single run

  bool operator==(const Warning&) const = default;
};

/// An average with one standard error.
struct Estimate {
  double mean = 0;
  double error = 0;
  std::vector<Warning> warnings;  ///< empty if it can be trusted
  std::optional<double> theory;   ///< filled in by add_theory(), where theory covers the case
  std::string theory_source;
  /// Of an average over time: by how much its first sixteenth and first quarter exceed its last
  /// half, and its last quarter its first half. Replicas that agree on these are drifting.
  std::array<double, 3> shifts{};
  /// It is fitted to curves, and an ensemble fits the mean of its replicas' curves instead.
  bool pooled = false;

  bool has_warning(std::string_view kind) const {
    return std::ranges::any_of(warnings, [&](const Warning& one) { return one.kind == kind; });
  }

  /// The texts of all warnings in one line; empty if there are none.
  std::string warning() const {
    std::string line;
    for (const Warning& one : warnings) line.append(line.empty() ? "" : "; ").append(one.text);
    return line;
  }
};

/// Estimates by path: "compressibility", "wall_pressure/x_low", "species/NAME/impact_rate", with
/// NAME as a run's file spells it. docs/analysis.md lists them.
using Estimates = std::map<std::string, Estimate>;

/// The part of a run to average over, in place of that from `run.equilibration` to the end.
struct TimeSpan {
  std::optional<double> from;
  std::optional<double> until;

  bool given() const { return from || until; }
};

/// Why an observable gives no number for a gas, by the observable's name.
using Notes = std::map<std::string, std::string>;

}  // namespace rotorgas
