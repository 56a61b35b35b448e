#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotorgas {

/// What a reader should know of an estimate.
struct Warning {
  std::string kind;           ///< a fixed word for programs to test, such as "drift" or "too_short"
  std::string text;           ///< for people; it may change between versions
  bool bias = false;          ///< the mean itself may be off, and not only its error
  std::int64_t replicas = 0;  ///< how many replicas it speaks of; 0 in a single run

  bool operator==(const Warning&) const = default;
};

/// An average with one standard error. One that is withheld has NaN for both, and a reason.
struct Estimate {
  double mean = 0;
  double error = 0;
  std::vector<Warning> warnings;
  std::optional<double> theory;  ///< filled in by add_theory(), where theory covers the case
  std::string theory_source;
  std::string reason;  ///< why it has no value, and what would give one; empty if it has
  std::optional<double> needed_time;  ///< about the length of run that would
  std::optional<double> lower_bound;
  std::optional<double> last;  ///< of something that has not settled, at the end of the run

  bool withheld() const { return !reason.empty(); }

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

/// How near an estimate has come to its target.
struct TargetResult {
  std::string path;
  double wanted = 0;              ///< the relative error
  std::optional<double> reached;  ///< nothing if there is no such estimate, or it is withheld

  bool met() const { return reached && *reached <= wanted; }
};

/// The part of a run to average over, in place of that from `run.equilibration` to the end.
struct TimeSpan {
  std::optional<double> from;
  std::optional<double> until;

  bool given() const { return from || until; }
};

/// Why an observable gives no number for a gas, by the observable's name.
using Notes = std::map<std::string, std::string>;

}  // namespace rotorgas
