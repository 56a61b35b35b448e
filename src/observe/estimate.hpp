#pragma once

#include <string>
#include <string_view>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// The group of a file that holds its estimates.
inline constexpr std::string_view results_group = "results/";

/// Where the standard errors of the curve at `path` are stored.
inline constexpr std::string_view error_suffix = "_error";
inline std::string error_path(const std::string& path) { return path + std::string(error_suffix); }

/// `estimates` as arrays "results/PATH", each holding a mean and its error, and tables under
/// "warnings/" and "withheld/" if any has a warning or no value.
NamedArrays result_arrays(const Estimates& estimates);
/// Whether `path` is one of those.
bool is_estimate_array(const std::string& path);

/// Moves out of `arrays` the estimates that result_arrays() gave.
Estimates take_estimates(NamedArrays& arrays);

/// The path of a species' `quantity` among the estimates.
std::string species_path(const Species& species, std::string_view quantity);

/// The largest |energy + dissipated - supplied - initial| / initial over a run's samples.
double energy_drift(const ArraySource& stored);

/// The share of all impacts so far that the collapse guard changed.
double guarded_share(const ArraySource& stored, const std::string& group = {});

/// The deepest overlap of a run, in diameters, among its impacts and its checked samples.
double deepest_overlap(const ArraySource& stored);
/// Gives all `estimates` a warning if that is more than the engine promises.
void warn_of_overlap(double deepest, Estimates& estimates);

}  // namespace rotorgas
