#include "rotorgas/model/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/plane.hpp"
#include "model/rules.hpp"
#include "model/shapes/inertia.hpp"
#include "model/shapes/kind.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

void require_within(double value, rules::Bounds bounds, const std::string& name) {
  if (value >= bounds.least && value <= bounds.most) return;
  throw InputError(
      fmt::format("{} must be from {:g} to {:g}, not {}", name, bounds.least, bounds.most, value));
}

void require_not_negative(double value, const std::string& name) {
  if (value >= 0) return;
  throw InputError(fmt::format("{} must be 0 or more, not {}", name, value));
}

void require_finite_amount(double value, const std::string& name) {
  require_not_negative(value, name);
  if (!std::isfinite(value)) throw InputError(name + " must be finite");
}

/// The fields of other kinds of law are ignored, so they may hold anything.
void validate_law(const Law& law, const std::string& table) {
  require_within(law.restitution, rules::restitution, table + ".restitution");
  if (!(law.restitution_speed.value_or(1) > 0) || !std::isfinite(law.restitution_speed.value_or(1)))
    throw InputError(table + ".restitution_speed must be finite, and more than 0");
  if (law.kind == LawKind::sticky) {
    require_within(law.stickiness, rules::stickiness, table + ".stickiness");
  }
  if (law.kind != LawKind::rough) return;
  require_within(law.tangential_restitution, rules::tangential_restitution,
                 table + ".tangential_restitution");
  require_not_negative(law.friction.value_or(0), table + ".friction");
}

void validate_laws(const Physics& physics) {
  validate_law(physics.law, "impact");
  require_not_negative(physics.contact_duration.value_or(0), "impact.contact_duration");
  for (std::size_t k = 0; k < physics.pair_laws.size(); ++k) {
    const PairLaw& pair = physics.pair_laws[k];
    if (const std::size_t last = std::ranges::max(pair.species); last >= physics.species.size()) {
      throw InputError(fmt::format("impact.pair.{} names species {}, and there are only {}", k,
                                   last, physics.species.size()));
    }
    validate_law(pair.law, fmt::format("impact.pair.{}", k));
  }
  for (const Boundary& wall : boundaries(physics)) {
    validate_law(wall.law, "walls." + wall.name);
    require_finite_amount(wall.temperature.value_or(0), "walls." + wall.name + ".temperature");
  }
  if (!physics.thermostat) return;
  require_finite_amount(physics.thermostat->temperature, "thermostat.temperature");
  require_finite_amount(physics.thermostat->rate, "thermostat.rate");
  require_finite_amount(physics.thermostat->strength, "thermostat.strength");
  for (const std::size_t index : physics.thermostat->species) {
    if (index < physics.species.size()) continue;
    throw InputError(fmt::format("thermostat.species names species {}, and there are only {}",
                                 index, physics.species.size()));
  }
}

void validate_bodies(const Physics& physics) {
  const std::size_t bodies = physics.body_count();
  if (bodies == 0 || bodies > (1U << 30U)) {
    throw InputError(fmt::format("the engine takes 1 to 2^30 bodies, not {}", bodies));
  }
  if (physics.species.size() > 4096) throw InputError("the engine takes at most 4096 species");
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  for (const Species& kind : physics.species) {
    if (const std::string fault = rules::impossible_shape(*kind.shape); !fault.empty()) {
      throw InputError(fmt::format(
          "species.{}.{} {}", kind.name,
          shape_kind(kind.shape->design.kind).key_giving(ShapeKey::Gives::places), fault));
    }
  }
  const double diameter = physics.diameter();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0) continue;
    if (const std::string fault = kind.shape->inertia_fault(physics.box.flat()); !fault.empty()) {
      throw InputError(fmt::format("species.{}.inertia {}", kind.name, fault));
    }
    if (!positive(kind.mass()) || !positive(kind.inertia()) || !positive(diameter)) {
      throw InputError(fmt::format("species {} needs positive radii and masses", kind.name));
    }
    if (kind.sizes && (kind.sizes->scales.size() != kind.count ||
                       !std::ranges::all_of(kind.sizes->scales, positive))) {
      throw InputError(fmt::format("species {} needs a positive scale for each body", kind.name));
    }
    for (std::size_t k = 0; k < 3; ++k) {
      if (!positive(physics.box.size[k])) throw InputError("the box needs a positive size");
    }
    if (rules::too_short_axis(kind, physics.box)) {
      throw InputError(
          fmt::format("a body of species {} could touch its own periodic image", kind.name));
    }
    if (rules::points_meet_friction(physics, s)) {
      throw InputError(
          fmt::format("species {} has point ends, which cannot take friction", kind.name));
    }
  }
}

void validate_holds(const Physics& physics) {
  const Box& box = physics.box;
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.curves(k) && box.periodic[k]) {
      throw InputError(fmt::format(
          "box.container has a curved wall across {}, so that axis cannot be periodic", "xyz"[k]));
    }
  }
  for (const Species& kind : physics.species) {
    if (!kind.axle) continue;
    const bool is_unit = std::abs(norm(*kind.axle) - 1) < 1e-12;
    if (kind.fixed || !is_unit || (box.flat() && *kind.axle != Vec3{0, 0, 1})) {
      throw InputError(
          fmt::format("species.{}.axle must be a unit vector, along z in a plane, of a species "
                      "that is not fixed",
                      kind.name));
    }
  }
  if (physics.moving_count() == 0) throw InputError("all the bodies are fixed");
}

}  // namespace

std::string rules::impossible_shape(const Shape& shape) {
  // Beyond this, the rounding of an axis moves a tip by more than a contact can resolve.
  constexpr double most_diameters = 1e4;
  if (!shape.fault.empty() || !shape.is_compound()) return shape.fault;
  const double diameters = shape.length / (2 * shape.smallest_radius);
  if (diameters <= most_diameters + 1) return {};
  return fmt::format(
      "gives a body that is {:.3g} of its smallest diameters long, and the limit is {:g}; are all "
      "lengths in one unit?",
      diameters, most_diameters);
}

bool rules::inertia_exceeds_shape(const Shape& shape, bool flat) {
  if (shape.design.inertia.empty()) return false;
  return flat ? shape.moments.x > shape.mass * shape.reach * shape.reach * typed_slack
              : shape.inertia_exceeds_surface();
}

std::optional<std::size_t> rules::too_short_axis(const Species& kind, const Box& box) {
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    if (box.periodic[k] && box.size[k] <= kind.shape->length * kind.greatest_scale()) return k;
  }
  return std::nullopt;
}

bool rules::points_meet_friction(const Physics& physics, std::size_t species_index) {
  const Species& kind = physics.species[species_index];
  return kind.axial_inertia() == 0 && kind.count > 0 && physics.spin_freedom(species_index) == 3;
}

void validate(const Physics& physics) {
  validate_dimensions(physics);
  validate_bodies(physics);
  validate_holds(physics);
  validate_laws(physics);
  if (const auto fault = drive_fault(physics)) {
    throw InputError(fmt::format("{}.{}: {}", fault->table, fault->key, fault->message));
  }
}

}  // namespace rotorgas
