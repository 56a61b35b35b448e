#pragma once

// What the files of release 0.1 hold but do not say. These lists never change.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/observe/estimate.hpp"

namespace rotorgas::release_0_1 {

/// The keys of [observe], in the order in which a resolved config has them.
inline constexpr auto keys = std::to_array<std::string_view>(
    {"pair_distribution", "correlations", "profiles", "impact_log"});

/// The patterns of the arrays that its observables stored.
std::span<const std::string_view> outputs();
/// Whether its checkpoints had this piece of an observable's state.
bool has_state(std::string_view name);

/// The warnings of the estimate at `path`, which it kept only at the end of the description.
std::vector<Warning> warnings_in(const std::string& description, const std::string& path);

}  // namespace rotorgas::release_0_1
