#pragma once

#include <string>
#include <vector>

#include "observe/declaration.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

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

  bool resumed_ = false;
  bool lacks_some_ = false;
  std::vector<std::string> patterns_;  ///< beyond those of release 0.1
};

}  // namespace rotorgas
