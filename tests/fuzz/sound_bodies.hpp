#pragma once

#include <cmath>
#include <cstdlib>
#include <string_view>

#include "config/reading.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Aborts unless `bytes` are refused as the start of `config`, or give bodies with finite energies.
inline void require_sound_bodies(std::string_view config, std::string_view bytes, bool fit) {
  try {
    Diagnostics diagnostics("file");
    Node root = parse_document(config, diagnostics);
    const StartSource source =
        describe_start(root, open_start_bytes(bytes, "file", stated_gas(root)), {}, diagnostics);
    diagnostics.raise();
    root.children.push_back({.key = "initial", .children = {{.key = "from"}}});
    Physics physics = read_gas(root, diagnostics);
    GivenBodies given = source.file->bodies(physics, fit);
    for (const Body& body : given.bodies) ++physics.species.at(body.species).count;
    check_box(Section(&root, "", {}, diagnostics), {.physics = physics}, given.bodies);
    diagnostics.raise();
    Config taken{physics, {.fit = fit}};
    take_checked_bodies(std::move(given), diagnostics, taken);
    diagnostics.raise();
    for (const Body& body : taken.initial.bodies) {
      const Species& kind = physics.species.at(body.species);
      const double energy = translational_energy(kind, body) + rotational_energy(kind, body);
      const double x = body.position.x;
      const bool inside = !physics.box.periodic[0] || (x >= 0 && x < physics.box.size.x);
      if (!std::isfinite(energy) || !inside) std::abort();
    }
  } catch (const InputError&) {
  }
}

}  // namespace rotorgas
