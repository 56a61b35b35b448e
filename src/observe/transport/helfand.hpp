#pragma once

// How far the integrals of Currents wander in a lag t. By Einstein and Helfand, the variance grows
// as 2 V kT eta t for a shear stress, as 2 V kT zeta t for the pressure, and as 2 V kT^2 lambda t
// for the heat current, once t is well past the current's memory.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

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
inline constexpr const char* fit_lags_path = "transport/fit_lag";

/// Whether more than one species has bodies, or they differ in size.
bool is_mixture(const Physics& physics);

extern const TableKind helfand_table;
/// Its columns for one lag. Each species has one from `spin` on.
struct HelfandColumn {
  enum : std::size_t { pairs, shear, bulk, heat, trace, spin };
};

/// What turns each column from the units of Currents into the user's, in which replicas add up.
std::vector<double> helfand_units(const Physics& physics, double temperature, double step);

/// Mean squares over the lags of a multiple-tau correlator, each in the block in which it begins.
class HelfandMoments {
 public:
  HelfandMoments(const RunContext& context, const Currents& currents);

  /// Takes the state of Currents at the next time of its grid, which is so many `steps`.
  void add(std::int64_t steps, std::span<const double> state);
  void serialize(Archive& archive);

 private:
  /// The place of the `count`th state of a level, which keeps every 2^level-th.
  double* kept(std::size_t level, std::int64_t count);
  void add_changes(std::size_t lag, std::int64_t steps, const double* from,
                   std::span<const double> to);

  const RunContext& context_;
  const Currents& currents_;
  std::size_t width_;            ///< of a state
  std::vector<double> history_;  ///< eight states for each level
  std::vector<double> units_;
  BlockSums& sums_;
  std::int64_t taken_ = 0;
};

}  // namespace rotorgas
