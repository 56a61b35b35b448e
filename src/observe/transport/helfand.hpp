#pragma once

// How far the integrals of Currents wander in a lag t. By Einstein and Helfand, the variance grows
// as 2 V kT eta t for a shear stress, as 2 V kT zeta t for the pressure, and as 2 V kT^2 lambda t
// for the heat current, once t is well past the current's memory.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "observe/statistics/block_sums.hpp"
#include "observe/transport/currents.hpp"

namespace rotorgas {

/// A transport coefficient, as an estimate and as arrays.
struct Coefficient {
  const char* name;
  const char* title;
  const char* heading;
  const char* symbol;
  double components;              ///< independent ones, that are averaged
  bool follows_rotation = false;  ///< it holds the exchange of energy with rotation

  std::string slope_path() const { return std::string("transport/") + name; }
  std::string moment_path() const { return slope_path() + "_moment"; }
};

inline constexpr std::array<Coefficient, 3> transport_coefficients{
    {{"shear_viscosity", "Shear viscosity", "viscosity", "η", 5},
     {"bulk_viscosity", "Bulk viscosity", "bulk viscosity", "ζ", 1, true},
     {"thermal_conductivity", "Thermal conductivity", "conductivity", "λ", 3}}};

inline constexpr const char* transport_lags_path = "transport/lag_time";
inline constexpr const char* transport_steps_path = "transport/steps";
inline constexpr const char* spin_correlation_path = "transport/spin_energy_correlation";
inline constexpr const char* starting_gap_path = "transport/starting_gap";

/// Whether more than one species has bodies.
bool is_mixture(const Physics& physics);

/// Mean squares over the lags of a multiple-tau correlator, in blocks of time.
class HelfandMoments {
 public:
  explicit HelfandMoments(const RunContext& context);

  /// Takes the state of Currents at the next time of its grid.
  void add(std::span<const double> state);
  void put_curves(const Currents& currents, NamedArrays& arrays) const;
  void serialize(Archive& archive);

 private:
  /// The sums for one lag. The squared change of each species' energy of rotation follows them.
  enum Sum : std::size_t { pairs, shear, bulk, heat, trace, spin };

  std::size_t column(std::size_t lag, std::size_t sum) const {
    return lag * (spin + context_.kinds.size()) + sum;
  }
  /// The place of the `count`th state of a level, which keeps every 2^level-th.
  double* kept(std::size_t level, std::int64_t count);
  void add_changes(std::size_t lag, const double* from, std::span<const double> to);
  /// The variance of one component of an integral.
  double variance(const BlockSums::Sums& sums, std::size_t lag, std::size_t sum) const;
  /// That of a species' energy of rotation in a closed gas, in units of kT^2.
  double spin_variance(std::size_t species) const;

  const RunContext& context_;
  std::size_t width_;            ///< of a state
  std::vector<double> history_;  ///< eight states for each level
  std::vector<double> row_;
  BlockSums sums_;
  double starting_gap_ = 0;
};

}  // namespace rotorgas
