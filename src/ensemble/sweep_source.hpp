#pragma once

// How a sweep's config gives a point, for a plan that must compare it with the points that it has.

#include <string>
#include <vector>
#include "config/reading.hpp"
#include "rotorgas/ensemble/sweep.hpp"

namespace rotorgas {

/// The config without its [sweep].
struct SweepSource {
  static const SweepSource& of(const Sweep& sweep) { return *sweep.source_; }

  /// Later parameters are laid over earlier ones. `places` are theirs in the file, if known. Only
  /// the keys that are `inherited` come from the file of initial.from.
  Config config_at(const std::vector<Parameter>& parameters, const KeyFilter& inherited = {},
                   Diagnostics diagnostics = Diagnostics(""),
                   const std::vector<SourceLocation>& places = {}) const;

  Node base;
  std::filesystem::path origin;
  std::string text;
};

/// Gives a point its id and the digest of its physics.
void name_point(SweepPoint& point);

/// Nothing if a point that was run `earlier` has the sweep's physics, apart from swept keys; else a
/// key that says it has not, with the earlier value first.
std::optional<Difference> foreign_physics(const Sweep& sweep, const SweepPoint& earlier);

/// One entry of [sweep]: a key, or several that vary together.
struct SweepAxis {
  std::vector<std::vector<std::string>> keys;  ///< the parts of each
  std::vector<std::vector<Node>> rows;         ///< at each step, a value for each key
};

/// The axes of the [sweep] of `root`, with their ranges spelt out.
std::vector<SweepAxis> read_sweep_axes(const Node& root, Diagnostics& diagnostics);

}  // namespace rotorgas
