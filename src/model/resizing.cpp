#include "model/resizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/fate.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

constexpr const char* shear_obstacle =
    "cannot go with shear, or follow it, since a leaning box keeps its size";

const char* pressure_obstacle(const Physics& physics) {
  const Box& box = physics.box;
  if (!(box.pressure > 0.0) || !std::isfinite(box.pressure.value_or(0)) ||
      !(box.pressure_flights >= 1 && box.pressure_flights <= 1e6)) {
    return "must be more than 0, with box.pressure_flights from 1 to a million";
  }
  if (std::ranges::count(box.periodic, false) > 0) {
    return R"(needs boundary = "periodic" on every axis, since walls are no pistons)";
  }
  if (box.has_gravity()) return "cannot go with gravity, which would only make the whole gas fall";
  if (box.sheared()) return shear_obstacle;
  if (is_dissipative(physics) && !physics.thermostat) {
    return "needs a thermostat under an inelastic law, or the gas would cool and be crushed";
  }
  return nullptr;
}

std::string compression_obstacle(const Box& box, const Compression& compression) {
  if (!(compression.rate > 0 && compression.rate <= greatest_compression_rate)) {
    return fmt::format("needs a rate above 0, and of at most {:g}", greatest_compression_rate);
  }
  if (compression.packing_fraction.has_value() == compression.compressibility.has_value()) {
    return "needs either a packing_fraction or, for a jam, a compressibility";
  }
  const double packing = compression.packing_fraction.value_or(0.5);
  const double z = compression.compressibility.value_or(2);
  if (!(packing > 0 && packing < 1 && z > 1 && z <= greatest_compressibility)) {
    return fmt::format("needs a packing_fraction under 1, or a compressibility from 1 to {:g}",
                       greatest_compressibility);
  }
  if (box.pressure) {
    return R"(cannot go with box.pressure; set "box.pressure" = "none" in this stage)";
  }
  if (box.sheared()) return shear_obstacle;
  if (falls_without_end(box)) return "cannot go with gravity along a periodic axis";
  return {};
}

}  // namespace

std::optional<DriveFault> resizing_fault(const Physics& physics) {
  const Box& box = physics.box;
  if (box.resizes() && physics.has_held_bodies()) {
    return {{box.compression ? "stage" : "box", box.compression ? "compress" : "pressure",
             "cannot go with fixed bodies or an axle, which do not follow a box that changes its "
             "size"}};
  }
  if (box.compression) {
    const std::string obstacle = compression_obstacle(box, *box.compression);
    if (!obstacle.empty()) return {{"stage", "compress", obstacle}};
  } else if (const char* obstacle = box.pressure ? pressure_obstacle(physics) : nullptr) {
    return {{"box", "pressure", obstacle}};
  }
  return std::nullopt;
}

std::optional<double> thermostat_temperature(const Physics& physics) {
  if (!physics.thermostat || physics.has_noise()) return std::nullopt;
  return physics.thermostat->temperature;
}

double strain_rate(const Physics& physics, double temperature) {
  double diameter = HUGE_VAL;
  for (const Species& kind : physics.species) {
    if (kind.count > 0) diameter = std::min(diameter, 2 * kind.smallest_radius());
  }
  const double mass = physics.total_mass() / static_cast<double>(physics.body_count());
  return physics.box.compression.value_or(Compression{}).rate * std::sqrt(temperature / mass) /
         diameter;
}

double strain_to(const Physics& physics, double packing) {
  return elementary::log(physics.packing_fraction() / packing) /
         static_cast<double>(physics.box.dimensions);
}

Vec3 scaled_size(const Box& box, double factor) {
  return {box.size.x * factor, box.size.y * factor, box.flat() ? 1 : box.size.z * factor};
}

}  // namespace rotorgas
