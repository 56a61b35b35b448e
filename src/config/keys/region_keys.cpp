#include "config/keys/region_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/values.hpp"
#include "model/boundary.hpp"
#include "start/regions.hpp"

namespace rotorgas {
namespace {

struct RegionValue {
  static std::optional<Region> read(const Section& outer, const std::string& key,
                                    const Config& config) {
    if (outer.is_none(key)) return std::nullopt;
    if (outer.find(key)->kind != Node::Kind::table) {
      outer.error(
          key, "must be a table of two corners, such as { low = [0, 0, 0], high = [5, 10, 10] }");
      return std::nullopt;
    }
    const Section table = outer.section(key, {"low", "high"});
    table.require("low", "give the corner with the least coordinates");
    table.require("high", "give the corner with the greatest coordinates");
    const auto low = value::Vector{any_component}.read(table, "low", config);
    const auto high = value::Vector{any_component}.read(table, "high", config);
    if (!low || !high) return std::nullopt;
    for (std::size_t k = 0; k < vector_size(config); ++k) {
      if ((*low)[k] <= (*high)[k]) continue;
      outer.error(key, fmt::format("is empty: along {}, high must be more than low, and they are "
                                   "{:g} and {:g}",
                                   "xyz"[k], (*high)[k], (*low)[k]));
      return std::nullopt;
    }
    return Region{*low, *high};
  }

  static std::string text(const Region& region, const Config& config) {
    return list_text({"low = " + value::Vector::text(region.low, config),
                      "high = " + value::Vector::text(region.high, config)},
                     '{', '}');
  }
};

/// Why no body of a species can start in its region; empty if one can.
std::string place_fault(const Physics& physics, const Species& kind, const Region& region) {
  const Box& box = physics.box;
  bool sunk = false;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    // A side that follows from a packing fraction is typed with few digits.
    if (region.low[k] < 0 || region.high[k] > box.size[k] * (1 + 1e-4) ||
        (is_flat_along(region, k) ? region.low[k] > box.size[k] : region.low[k] >= box.size[k])) {
      return fmt::format("spans {:g} to {:g} along {}, which leaves the box: that spans 0 to {:g}",
                         region.low[k], region.high[k], "xyz"[k], box.size[k]);
    }
    if (box.periodic[k] || kind.count == 0) continue;
    const auto [bottom, top] = wall_places(physics, k, 0);
    const double radius = kind.smallest_radius() * kind.greatest_scale();
    const bool flat = is_flat_along(region, k) && !kind.has_axis() && !box.curves(k);
    const bool touches = region.high[k] <= bottom + radius || region.low[k] >= top - radius;
    const bool sinks = region.high[k] < bottom + radius || region.low[k] > top - radius;
    // Fixed spheres may sink into one wall, as a rough floor.
    const bool is_floor = flat && kind.fixed && !(sinks && std::exchange(sunk, true));
    if (!is_floor && (flat ? sinks : touches)) {
      return fmt::format(
          "is too near a wall: along {} it spans {:g} to {:g}, and the centre of a body of radius "
          "{:g} must be between {:g} and {:g}",
          "xyz"[k], region.low[k], region.high[k], radius, bottom + radius, top - radius);
    }
  }
  if (!box.round() || kind.count == 0) return {};
  Vec3 nearest;
  for (std::size_t k = 0; k < box.dimensions; ++k)
    nearest[k] = std::clamp(box.centre()[k], region.low[k], region.high[k]);
  if (boundaries(physics)[0].distance(nearest) > kind.smallest_radius() * kind.greatest_scale())
    return {};
  return "has no place in it where a body is inside the curved wall";
}

}  // namespace

Key<SpeciesEntry> region_key() {
  return {"region", &SpeciesEntry::region, RegionValue{}, Role::physics};
}

void check_region_places(const Section& top, const Config& config) {
  for (const auto& [s, region] : config.initial.regions) {
    const Species& kind = config.physics.species[s];
    if (const std::string fault = place_fault(config.physics, kind, region); !fault.empty())
      top.section("species", {}).section(kind.name, {}).error("region", fault);
  }
}

void check_regions(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  const Regions& regions = config.initial.regions;
  const bool flat = physics.box.flat();
  for (const auto& [s, region] : regions) {
    const Species& kind = physics.species[s];
    const Section table = top.section("species", {}).section(kind.name, {});
    if (const double packing = region_packing(physics, regions, region);
        packing > (flat ? limits::random_plane_packing : limits::random_packing)) {
      table.error("region", fmt::format("is too small: the bodies that start in it would fill "
                                        "{:.3g} of it, and random packings jam near {}",
                                        packing, flat ? 0.84 : 0.64));
    }
  }
}

}  // namespace rotorgas
