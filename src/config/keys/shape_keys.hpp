#pragma once

#include "config/key.hpp"

namespace rotorgas {

/// A table [species.NAME]: a shape, its sizes, and how it starts.
struct SpeciesEntry {
  Design design;
  std::size_t count = 0;
  bool has_shape = false;  ///< the table names one that there is
  std::optional<double> temperature;
  std::optional<double> rotational_temperature;
  SizeSpread spread;
  std::vector<double> scales;
  std::optional<Region> region;
  bool fixed = false;
  std::optional<Vec3> axle;
  std::optional<Vec3> angular_velocity;
};

/// The keys of all shapes, each once, made from what they declare. Each shape's keep their order.
std::vector<Key<SpeciesEntry>> shape_keys();
Key<SpeciesEntry> kind_key();
Key<SpeciesEntry> inertia_key();
/// Reports the keys in `table` that belong to other shapes than that of `design`.
void refuse_other_shapes(const Section& table, const Design& design);

}  // namespace rotorgas
