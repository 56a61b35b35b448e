// What a config is told of its lattice.

#include <fmt/core.h>

#include <cmath>

#include "config/reading.hpp"
#include "start/lattice.hpp"

namespace rotorgas {

void check_lattice(const Section& initial, const Config& config) {
  const Physics& physics = config.physics;
  // A lattice that is cut to its surroundings has no count that fills it, and no strain.
  if (is_lattice_cut(config)) return;
  const LatticePlan plan = plan_lattice(config.initial.lattice, physics);
  const std::size_t count = physics.body_count();
  const auto [below, above] = plan.full_counts;
  std::string remarks;
  if (plan.sites > count) {
    remarks = fmt::format("{} bodies leave {} of the {} sites vacant, evenly spread; ", count,
                          plan.sites - count, plan.sites);
    if (above != plan.sites) remarks += fmt::format("{} would fill this box, and ", plan.sites);
    remarks += below > 0 ? fmt::format("the nearest counts that fill a lattice are {} and ", below)
                         : "the least count that fills a lattice is ";
    remarks += std::to_string(above);
  }
  if (plan.strain > 1e-3) {
    const Vec3 size = plan.unstrained_size;
    remarks += fmt::format(
        "{}the box does not suit the lattice, and strains it by {:.2g}%; give "
        "box.packing_fraction, or a size of [{:.6g}, {:.6g}{}]",
        remarks.empty() ? "" : "; ", 100 * plan.strain, size.x, size.y,
        physics.box.flat() ? "" : fmt::format(", {:.6g}", size.z));
  }
  if (!plan.fits && fills_sites_alike(physics) && !config.initial.fit) {
    initial.error("lattice",
                  fmt::format("the bodies would overlap at a packing fraction of {:.5g}; here this "
                              "lattice holds them up to {:.5g}{}{}",
                              physics.packing_fraction(), std::floor(plan.densest * 1e5) / 1e5,
                              remarks.empty() ? "" : ", as ", remarks));
  } else if (!remarks.empty()) {
    initial.warn("lattice", remarks);
  }
}

}  // namespace rotorgas
