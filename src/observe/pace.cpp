#include "observe/pace.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/drive.hpp"
#include "model/freedom.hpp"
#include "numerics/elementary.hpp"
#include "observe/local_flow.hpp"

namespace rotorgas {
namespace {

/// Whether gravity does work on the gas, other than on its drift.
bool weighs(const Physics& physics) {
  const Freedom freedom(physics);
  for (std::size_t k = 0; k < 3; ++k) {
    if (physics.box.gravity[k] != 0 && !freedom.conserved[k]) return true;
  }
  return false;
}

bool flows(const Physics& physics) { return std::ranges::count(flowing_axes(physics), true) > 0; }

bool is_stirred(const Physics& physics) {
  return has_vibrating_wall(physics) || physics.box.shear_rate != 0 || physics.has_noise();
}

/// The share of one body's energy that an impact takes.
double loss_of(const Law& law) {
  const double beta = law.grips() ? law.tangential_restitution : 1;
  return (1 - law.restitution * law.restitution) / 3 + (1 - beta * beta) / 6;
}

}  // namespace

bool is_dissipative(const Physics& physics) {
  return !std::ranges::all_of(athermal_laws(physics), &Law::elastic);
}

bool is_sticky(const Physics& physics) {
  return std::ranges::any_of(athermal_laws(physics), [](const Law& law) {
    return law.kind == LawKind::sticky && law.grips();
  });
}

bool has_vibrating_wall(const Physics& physics) {
  for (std::size_t face = 0; face < physics.walls.size(); ++face) {
    if (physics.has_wall(face) && physics.walls[face].amplitude != 0) return true;
  }
  return false;
}

bool keeps_temperature(const Physics& physics) {
  return !physics.hottest_bath() && !is_stirred(physics) && !flows(physics) && !weighs(physics) &&
         !is_dissipative(physics);
}

Fate fate_of(const Physics& physics) {
  if (physics.hottest_bath()) return Fate::steady;
  if (is_stirred(physics)) return is_dissipative(physics) ? Fate::steady : Fate::heats;
  if (flows(physics) || !is_dissipative(physics)) return Fate::steady;
  if (is_sticky(physics)) return weighs(physics) ? Fate::steady : Fate::heats;
  return weighs(physics) ? Fate::rests : Fate::cools;
}

Pace::Pace(const Physics& physics, double temperature) {
  using std::numbers::pi;
  const Box& box = physics.box;
  const auto bodies = static_cast<double>(std::max<std::size_t>(1, physics.body_count()));
  const double empty = 1 - std::min(physics.packing_fraction(), box.flat() ? 0.85 : 0.75);
  const double contact = (1 + empty) / (2 * empty * empty * (box.flat() ? 1 : empty));
  std::vector<double> radii;
  radii.reserve(physics.species.size());
  for (const Species& kind : physics.species) {
    radii.push_back(box.flat() ? std::sqrt(kind.volume() / pi)
                               : elementary::cbrt(kind.volume() * 0.75 / pi));
  }
  for (std::size_t a = 0; a < radii.size(); ++a) {
    const double share = static_cast<double>(physics.species[a].count) / bodies;
    if (share == 0) continue;
    const double variance = temperature / physics.species[a].mass();
    for (std::size_t b = 0; b < radii.size(); ++b) {
      const double partners = static_cast<double>(physics.species[b].count) - (a == b ? 1 : 0);
      const double apart = radii[a] + radii[b];
      const double surface = 2 * pi * apart * (box.flat() ? 1 : 2 * apart);
      const double flux =
          std::sqrt((variance + temperature / physics.species[b].mass()) / (2 * pi));
      const double rate = share * partners * contact * (surface / box.volume()) * flux;
      impacts += rate;
      cooling += rate * loss_of(physics.law_between(a, b));
    }
    for (std::size_t face = 0; face < 2 * box.dimensions; ++face) {
      const double size = box.size[face / 2];
      const double rate =
          share * std::sqrt(variance / (2 * pi)) / std::max(size - 2 * radii[a], size / 16);
      crossings += rate;
      if (!physics.has_wall(face)) continue;
      wall_impacts += rate;
      cooling += 2 * rate * loss_of(physics.walls[face].law);
    }
  }
}

}  // namespace rotorgas
