#pragma once

// The diffusion coefficient of each species, from the sums of its mean-square displacement.

#include <array>
#include <optional>

#include "observe/averages.hpp"
#include "observe/tables.hpp"

namespace rotorgas {

/// The axes along which bodies only diffuse: periodic ones, without a flow to carry them.
std::array<bool, 3> free_axes(const Physics& physics);
/// The share of the gas's mass that the thermostat kicks.
double kicked_mass(const Physics& physics);
/// How many bodies of each species the correlations follow at most.
std::size_t most_followed(std::size_t kinds);

/// The sums of one species, by lag.
struct SpeciesLags {
  const TableColumns& columns;
  std::size_t species;

  std::size_t column(std::size_t sum, std::size_t lag) const {
    return columns(species * CorrelationColumn::count + sum, lag);
  }

  /// `factor` times the mean of the squared displacements along some axes.
  Formula displacement(std::size_t lag, std::array<bool, 3> axes, double factor) const {
    return [pairs = column(CorrelationColumn::pairs, lag), axes, factor](const Sums& sums) {
      double squares = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        if (axes[k]) squares += sums(pairs + CorrelationColumn::along_x + k);
      }
      return sums(pairs) > 0 ? factor * squares / sums(pairs) : 0;
    };
  }
};

/// Nothing if the run has no correlations.
std::optional<TableColumns> correlation_columns(const Averages& averages);

void fit_diffusion(Averages& averages);
/// Records each estimate with the lags that gave it.
void put_diffusion_fits(const Averages& averages, const Estimates& estimates, NamedArrays& arrays);

}  // namespace rotorgas
