#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/boundary.hpp"
#include "theory/contact_integrals.hpp"
#include "theory/size_classes.hpp"

namespace rotorgas {

/// The greatest packing fraction for a theory that takes in crowding only roughly.
inline constexpr double dilute_packing = 0.05 * (1 + 1e-9);

/// A value from theory, and the theory's name.
struct Prediction {
  double value = 0;
  std::string source;
};

/// The transport coefficients of a gas, and the name of the theory that gives them.
struct TransportTheory {
  double shear_viscosity = 0;
  double bulk_viscosity = 0;
  double thermal_conductivity = 0;
  double eucken_factor = 0;
  double prandtl_number = 0;
  std::string source;
};

/// Z of hard spheres at the packing fraction y, by the Kolafa-Labik-Malijevsky fit.
double hard_sphere_compressibility(double y);
/// Z of a close-packed crystal of hard spheres, by Speedy's fit (recalled).
double crystal_compressibility(double y);
/// Z of a fluid of hard discs that cover the share y of a plane, by Kolafa and Rottner's fit.
double hard_disc_compressibility(double y);
/// Z of rotors with equal ends that are `bond` diameters apart, by Tildesley and Streett's fit.
double rotor_compressibility(double y, double bond);

/// The distance between a body's two ends, in diameters of the first.
double bond_in_diameters(const Species& kind);

/// c_p - c_v for each body of a bulk fluid, in units of Boltzmann's constant. For hard bodies it is
/// Z^2 / (Z + y dZ/dy). Nothing unless an equation of state covers the fluid, or it is nearly
/// ideal.
std::optional<Prediction> capacity_excess(const Physics& physics);

/// What theory says of a gas. Each function gives nothing outside its theory's range, which
/// docs/physics.md states.
class Fluid {
 public:
  using Result = std::optional<Prediction>;

  explicit Fluid(const Physics& physics);

  Result compressibility() const;
  /// How often each body of species a is hit by any of species b.
  Result impact_rate(std::size_t a, std::size_t b, double temperature) const;
  Result wall_pressure(const Boundary& wall, double temperature) const;
  /// How often each body of a species hits any wall.
  Result wall_impact_rate(std::size_t species, double temperature) const;
  Result diffusion(double temperature) const;
  /// The time in which the gap between the temperatures of rotation and translation falls by e.
  Result relaxation_time(double temperature) const;
  /// That time, in encounters of one body.
  Result collision_number() const;
  std::optional<TransportTheory> transport(double temperature) const;
  /// The t0 of Haff's law, for a gas that starts at `temperature`.
  Result cooling_time(double temperature) const;
  /// The steady temperature of smooth inelastic spheres under white noise.
  Result noise_temperature() const;
  /// T_rot / T_tr of a gas that has cooled for long.
  Result cooling_ratio() const;

 private:
  Result equation_of_state() const;
  /// All the theory that a plane has. Its large_ and bulk_ are false, which rules out the rest.
  Result plane_compressibility() const;
  Result plane_impact_rate(std::size_t a, std::size_t b, double temperature) const;
  /// Z of equal capsules.
  Result capsule_state() const;
  /// The enhancement of contacts between spheres of two diameters, in this mixture.
  double contact_of(double first, double second) const;
  /// That for spheres of the bodies' volumes. Over many sizes, it is weighted by one `integral`.
  double contact_value(std::size_t a, std::size_t b, double PairIntegrals::*integral) const;
  /// The means over spheres of many sizes. If `crowded`, each pair's is raised by contact_of().
  PairIntegrals spread_integrals(std::size_t a, std::size_t b, bool crowded) const;
  /// The second virial term of Z. If `crowded`, each pair's part is raised by its contact_value().
  double virial_term(bool crowded) const;
  double bulk_rate(std::size_t a, std::size_t b, double temperature) const;
  /// Z, if the gas is thin enough that its bodies meet the walls independently.
  std::optional<double> thin_compressibility() const;
  /// What is left of the push on a curved wall, in a gas whose angular momentum stays 0.
  double unswirled_share(const Boundary& wall) const;
  /// The law of a bulk fluid of one species of spheres, if this is one.
  std::optional<Law> sphere_law() const;
  const PairIntegrals& integrals(std::size_t a, std::size_t b) const;
  double density(std::size_t species) const;

  Physics physics_;
  std::vector<std::size_t> present_;            ///< the species that have bodies
  std::vector<std::vector<ScaleShare>> sizes_;  ///< of each species
  std::vector<PairIntegrals> integrals_;
  std::size_t swirl_terms_ = 0;
  double packing_ = 0;
  double surface_moment_ = 0;  ///< zeta_2: pi/6 times the squared diameters in a unit of volume
  bool spheres_ = true;
  bool spread_ = false;  ///< some species has many sizes
  bool alike_ = true;    ///< all bodies have one size and shape
  bool large_ = false;   ///< enough bodies and room for the theory of an infinite gas
  bool bulk_ = false;    ///< and no wall
  bool equilibrium_ = false;
  Result state_;          ///< Z of the infinite gas
  Result capsule_state_;  ///< which stands alone: no other theory here takes capsules or clusters
  double contact_scale_ = 1;  ///< makes the contact values agree with it
};

/// S(k) of a bulk fluid in equilibrium, whose bodies are equal spheres or, for long waves only,
/// equal rotors. At k = 0 it is 1/(d(yZ)/dy).
Fluid::Result structure_factor(const Physics& physics, const Fluid& fluid, double wavenumber);

/// The mean nematic order that `count` independent axes show by chance.
double chance_nematic_order(double count);

/// The kurtosis a2 of a thin gas of smooth spheres that cools freely, or is heated by white noise.
double sonine_kurtosis(double restitution, bool heated);

}  // namespace rotorgas
