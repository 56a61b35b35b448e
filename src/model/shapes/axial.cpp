#include "model/shapes/axial.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "model/shapes/inertia.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

double ball_volume(double radius) { return 4 * std::numbers::pi / 3 * radius * radius * radius; }

AxialShape::AxialShape(Design its_design, std::array<double, 2> radii, std::array<double, 2> masses,
                       double bond, bool merged) {
  design = std::move(its_design);
  mass = masses[0] + masses[1];
  const std::array arms{bond * (masses[1] / mass), bond * (-masses[0] / mass)};
  given = {{{}, radii[0], mass}};
  if (!merged) {
    given = {{{0, 0, arms[0]}, radii[0], masses[0]}, {{0, 0, arms[1]}, radii[1], masses[1]}};
    bonds = {{0, 1}};
    smooth_freedom = 2;
  }
  set_sites(given);
  hull = {largest_radius, bond, (arms[0] + arms[1]) / 2};
  reach = std::max(arms[0] + radii[0], radii[1] - arms[1]);
  length = std::max(bond + radii[0] + radii[1], 2 * largest_radius);
}

void AxialShape::set_moments(double across, double along) {
  const std::vector<double>& inertia = design.inertia;
  if (!inertia.empty()) across = inertia[0];
  if (inertia.size() == (orientation == Orientation::none ? 1 : 2)) along = inertia.back();
  moments = {across, across, design.solid ? along : 0};
}

double AxialShape::own_moment(bool flat) const {
  double sum = 0;
  for (const Site& site : sites) sum += site.mass * site.radius * site.radius;
  return design.solid ? (flat ? 0.5 : 0.4) * sum : 0;
}

bool AxialShape::fits_between_walls(const Box& box) const {
  double free_squares = 0;  // of the components that its unit axis may have
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    if (k > 0 && box.curves(k)) continue;  // the axes of a curved wall share one width
    const double width = box.curves(k) ? 2 * box.radius() : box.size[k];
    if (!box.periodic[k] && width <= 2 * largest_radius) return false;
    const double room = width - sites.front().radius - sites.back().radius;
    const double component = box.periodic[k] || room > hull.length ? 2 : room / hull.length;
    free_squares += component * component;
  }
  return free_squares > 1;
}

bool AxialShape::inertia_exceeds_surface() const {
  // The mean squares of the mass's distance from the axis, and along it from the centre.
  const double radial = moments.z / mass;
  const double axial = moments.x / mass - radial / 2;
  double ahead = 0;
  double behind = 0;
  for (const Site& site : sites) {
    ahead = std::max(ahead, site.radius + site.position.z);
    behind = std::max(behind, site.radius - site.position.z);
  }
  return radial > largest_radius * largest_radius * typed_slack ||
         axial > ahead * behind * typed_slack || radial + axial > reach * reach * typed_slack;
}

std::shared_ptr<const Shape> AxialShape::drawn_in(double share, bool flat) const {
  Design shorter = design;
  for (const ShapeKey& key : shape_kind(design.kind).keys) {
    if (key.gives == ShapeKey::Gives::places) shorter.values[key.name][0] *= share;
  }
  return make_shape(std::move(shorter), flat);
}

}  // namespace rotorgas
