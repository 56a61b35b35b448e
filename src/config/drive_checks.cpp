// Combinations of drives that make no sense, or that will surprise.

#include <fmt/core.h>

#include "config/reading.hpp"
#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/fate.hpp"

namespace rotorgas {
namespace {

/// The table of a face if it has `key`, and else [walls], from which the face inherits it.
Section table_giving(const Section& top, std::string_view face, std::string_view key) {
  const Section walls = top.section("walls", {});
  const Section own = walls.section(std::string(face), {});
  return own.has(key) ? own : walls;
}

void warn_of_idle_walls(const Section& top, const Physics& physics) {
  for (const Boundary& wall : boundaries(physics)) {
    const auto warn = [&](const char* key, const char* why) {
      table_giving(top, wall.name, key)
          .warn(key, fmt::format("has no effect on {}, {}", wall.name, why));
    };
    if (wall.velocity != Vec3{} && !wall.law.grips()) {
      warn("velocity", R"(since bodies slip on it; give it law = "rough")");
    }
    if (wall.angular_velocity != 0 && !wall.law.grips()) {
      warn("angular_velocity", R"(since bodies slip on it; give it law = "rough")");
    }
    if (wall.frequency != 0 && wall.amplitude == 0) warn("frequency", "whose amplitude is 0");
  }
}

}  // namespace

void check_drives(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  const Section box = top.section("box", {});
  if (const auto fault = drive_fault(physics)) {
    const std::string face = fault->table.substr(fault->table.find('.') + 1);
    (fault->table == "box" ? box : table_giving(top, face, fault->key))
        .error(fault->key, fault->message);
    return;
  }
  const bool dragged = physics.thermostat && !physics.has_noise();
  if (falls_without_end(physics.box) && !has_gripping_wall(physics) && !dragged &&
      !physics.has_held_bodies()) {
    box.error("gravity",
              "has a part along a periodic axis, and nothing stops that fall; give the axis walls, "
              "or hold the gas back with a wall that grips or an Andersen thermostat");
  }
  const InitialConfig& start = config.initial;
  if (physics.box.shear_offset != 0 && start.bodies.empty() && !start.from) {
    box.error("shear_offset", "is only for bodies that are given");
  }
  for (const Species& kind : physics.species) {
    if (kind.name != "potential_energy" || !physics.box.has_gravity()) continue;
    top.section("species", {}).error(kind.name, "is the name of a series under gravity");
  }
}

void warn_of_drives(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  warn_of_idle_walls(top, physics);
  const bool loses = is_dissipative(physics);
  if (physics.box.has_gravity() && loses && physics.contact_duration == 0.0) {
    top.section("impact", {})
        .warn("contact_duration",
              "at 0, a body that comes to rest under gravity makes impacts almost without end");
  }
  if (loses || physics.hottest_bath()) return;
  const bool may_turn_along =
      turns_rigidly(physics) || (physics.box.round() && has_stirrer(physics));
  const char* const endless = "heats the gas without end, since no impact or bath takes energy out";
  if (physics.box.shear_rate != 0) {
    top.section("box", {}).warn("shear_rate", endless);
  } else if (physics.has_noise()) {
    top.section("thermostat", {}).warn("strength", endless);
  } else if ((has_free_flow(physics) && !may_turn_along) || has_vibrating_wall(physics)) {
    top.diagnostics().warn({}, "", fmt::format("the drive {}", endless));
  }
}

}  // namespace rotorgas
