#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observe/declaration.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Where a checkpoint lists the patterns of its outputs, one on each line.
inline constexpr const char* saved_patterns_path = "observe/outputs";

/// The outputs that a run has had from its start. One that a later version adds stays out of that
/// run, since its series would be short and its totals would miss the beginning.
class RunOutputs {
 public:
  /// For a run that starts now.
  RunOutputs() = default;
  /// For a run that carries on from what save() stored.
  explicit RunOutputs(const NamedArrays& saved);

  /// Whether the run has any use for `kind`.
  bool wants(const ObservableKind& kind) const;
  /// Notes that the run measures `kind`.
  void add(const ObservableKind& kind);
  /// Removes the arrays that the run has not had from its start.
  void filter(NamedArrays& arrays) const;
  void save(NamedArrays& saved) const;

 private:
  bool has(const Output& output) const;

  std::optional<std::vector<std::string>> begun_with_;  ///< the patterns of a run that carries on
  std::vector<std::string> patterns_;                   ///< those of them that it measures
  bool lacks_some_ = false;
};

}  // namespace rotorgas
