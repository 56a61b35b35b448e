#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rotorgas/model/named_arrays.hpp"
#include "rotorgas/setup/config.hpp"

namespace rotorgas {

/// An average with one standard error.
struct Estimate {
  double mean = 0;
  double error = 0;
  std::string warning;           ///< why the error should not be trusted; empty if it can be
  std::optional<double> theory;  ///< filled in by add_theory(), where theory covers the case
  std::string theory_source;
};

/// Estimates by path: "compressibility", "wall_pressure/x_low", "species/NAME/impact_rate", with
/// NAME as stored_name() gives it. docs/analysis.md lists them.
using Estimates = std::map<std::string, Estimate>;

/// Every average of a run, from the series and totals that it stored, finished or not.
Estimates estimate_averages(const Config& config, const ArraySource& stored);

/// `estimates` as arrays "results/PATH", each holding a mean and its error.
NamedArrays result_arrays(const Estimates& estimates);

/// The path of a species' `quantity` among the estimates.
std::string species_path(const Species& species, std::string_view quantity);

/// The mean of independent values, such as those of replicas, with the error from their spread.
Estimate independent_mean(std::span<const double> values);

/// The largest |energy + dissipated - supplied - initial| / initial over a run's samples.
double energy_drift(const ArraySource& stored);

/// The deepest overlap of a run, in diameters, among its impacts and its checked samples.
double deepest_overlap(const ArraySource& stored);

}  // namespace rotorgas
