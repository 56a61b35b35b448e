#include "import/species_draft.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "import/molecule_geometry.hpp"
#include "model/shapes/kind.hpp"

namespace rotorgas {
namespace {

constexpr double file_rounding = 1e-5;

Species species_of(const std::string& name, const SpeciesDraft& draft, bool flat, bool solid = true,
                   std::vector<double> inertia = {}) {
  const Design design{draft.shape, shape_kind(draft.shape).values_of(draft.sites), solid,
                      std::move(inertia)};
  return {name, 0, make_shape(design, flat)};
}

bool may_have_points(const SpeciesDraft& draft) {
  return shape_kind(draft.shape).key("ends") != nullptr;
}

bool same_moment(double a, double b, double scale) {
  return std::abs(a - b) <= file_rounding * scale;
}

bool same_moments(const Species& a, const Species& b, bool flat) {
  return same_moment(a.inertia(), b.inertia(), a.inertia()) &&
         (flat || same_moment(norm(a.moments() - b.moments()), 0, a.inertia()));
}

/// The moments across and along a unit vector, if the tensor is symmetric about it.
std::optional<std::array<double, 2>> moments_about(const InertiaTensor& tensor, Vec3 axis) {
  const double trace = tensor[0].x + tensor[1].y + tensor[2].z;
  double along = dot(axis, tensor_times(tensor, axis));
  const double across = (trace - along) / 2;
  if (along < 1e-9 * trace) along = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    Vec3 row = axis * ((along - across) * axis[k]);
    row[k] += across;
    if (norm(row - tensor[k]) > 1e-4 * trace) return std::nullopt;
  }
  return std::array{across, along};
}

/// The value of the key `inertia`; empty if the shape cannot have this one.
std::vector<double> inertia_values(const Species& kind, const SpeciesDraft& draft,
                                   InertiaTensor tensor, bool flat) {
  if (flat) return {tensor[2].z};
  const SiteFrame frame(draft.sites);
  const Vec3 axis = frame.far == 0 ? Vec3{0, 0, 1} : normalized(frame.arm(frame.far));
  const auto moments = frame.aside == 0 ? moments_about(tensor, axis) : std::nullopt;
  if (!kind.has_frame()) {
    if (!moments) return {};
    const auto [across, along] = *moments;
    if (kind.has_axis()) return {across, along};
    return same_moment(across, along, along) ? std::vector{along} : std::vector<double>{};
  }
  std::vector<double> values;
  for (std::size_t k = 0; k < 3; ++k) {
    if (moments) {  // rounding must not make a top of a line
      tensor[k] = axis * (((*moments)[1] - (*moments)[0]) * axis[k]);
      tensor[k][k] += (*moments)[0];
    }
    values.insert(values.end(), {tensor[k].x, tensor[k].y, tensor[k].z});
  }
  return values;
}

/// Moments that follow from the shape are not stated, so that they follow a change of it too.
std::optional<Species> with_inertia(const Species& solid, const SpeciesDraft& draft,
                                    const InertiaTensor& tensor, bool knows_radii, bool flat) {
  std::vector<double> values = inertia_values(solid, draft, tensor, flat);
  if (values.empty()) return std::nullopt;
  const Species given = species_of(solid.name, draft, flat, true, values);
  if (knows_radii && same_moments(given, solid, flat)) return solid;
  const bool has_ends = may_have_points(draft);
  if (has_ends) {
    const Species points = species_of(solid.name, draft, flat, false);
    if (same_moments(given, points, flat)) return points;
  }
  if (flat || given.axial_inertia() > 0) return given;
  // A moment of 0 along the axis is also how HOOMD freezes a spin that nothing could change.
  if (knows_radii && same_moment(given.inertia(), solid.inertia(), solid.inertia())) return solid;
  if (!has_ends) values.resize(1);
  return species_of(solid.name, draft, false, !has_ends, values);
}

}  // namespace

bool about_equal(double a, double b) { return std::abs(a - b) <= file_rounding * std::max(a, b); }

bool contradicts(double given, double own) {
  return given > 0 && own > 0 && std::abs(given - own) > file_rounding * own;
}

SpeciesDraft lone_draft(double radius, double mass, const PartSpecies* stated, Vec3 axis) {
  if (stated == nullptr || !stated->is_whole() || !stated->kind.has_axis()) {
    return {.sites = {{{}, radius, mass}}};
  }
  const Species& kind = stated->kind;
  SpeciesDraft draft{kind.shape->design.kind, kind.shape->given, false};
  for (Site& site : draft.sites) {
    site.mass *= mass / kind.mass();
    site.radius = kind.has_frame() ? 0 : radius;
    if (!kind.has_frame()) site.position = axis * site.position.z;
  }
  return draft;
}

void share_mass(std::vector<Site>& sites, double total) {
  const double scale = total / total_mass(sites);
  double reach = 0;
  for (Site& site : sites) {
    site.mass *= scale;
    reach = std::max(reach, norm(site.position));
  }
  // Each step tilts the masses along the centre's offset, just enough to undo it along that line.
  for (int step = 0; step < 1000 && total > 0; ++step) {
    Vec3 centre;
    for (const Site& site : sites) centre += site.position * (site.mass / total);
    if (norm(centre) <= (step == 0 ? 1e-5 : 1e-12) * reach) return;
    const auto lever = [&](const Site& site) { return dot(site.position - centre, centre); };
    double variance = 0;
    for (const Site& site : sites) variance += site.mass / total * lever(site) * lever(site);
    for (Site& site : sites) site.mass *= 1 - lever(site) * dot(centre, centre) / variance;
    if (!std::ranges::all_of(sites, [](const Site& site) { return site.mass > 0; })) break;
  }
  for (Site& site : sites) site.mass = 0;
}

std::optional<PartSpecies> drafted_species(const std::string& name, SpeciesDraft draft,
                                           const PartSpecies* stated, bool flat) {
  // Only a config can have asked for a shape that no spheres tell the sizes of.
  if (shape_kind(draft.shape).values_of == nullptr) return PartSpecies{stated->kind};
  const auto all_have = [&](double Site::*value) {
    return std::ranges::all_of(draft.sites, [&](const Site& site) { return site.*value > 0; });
  };
  PartSpecies found{.has_shape = true,
                    .has_radii = all_have(&Site::radius),
                    .has_masses = all_have(&Site::mass),
                    .has_places = draft.has_places};
  const bool whole =
      stated != nullptr && stated->is_whole() && stated->kind.ends() == std::ssize(draft.sites);
  for (int end = 0; end < std::ssize(draft.sites); ++end) {
    const Site fallback = whole ? stated->kind.site(end) : Site{};
    if (!found.has_radii) draft.sites[end].radius = fallback.radius;
    if (!found.has_masses) draft.sites[end].mass = fallback.mass;
  }
  const bool points = draft.point_masses && may_have_points(draft);
  found.kind = species_of(name, draft, flat, !points);
  found.has_inertia = points || draft.inertia;
  if (!draft.inertia) return found;
  const bool knows_radii = found.has_radii || whole || stated == nullptr || !stated->has_radii;
  const auto kind = with_inertia(found.kind, draft, *draft.inertia, knows_radii, flat);
  if (kind) found.kind = *kind;
  found.has_inertia = kind.has_value();
  return kind || (stated != nullptr && stated->has_inertia) ? std::optional(found) : std::nullopt;
}

PartSpecies own_species(const Species& own, const PartSpecies* stated, bool flat) {
  PartSpecies found{own, true, true, true, true, true};
  if (stated == nullptr) return found;
  found.kind.name = stated->kind.name;
  const std::string& wanted = stated->kind.shape->design.kind;
  if (!stated->has_shape || wanted == own.shape->design.kind) return found;
  const auto is_rod = [](const Species& kind) { return kind.has_axis() && !kind.has_frame(); };
  if (!is_rod(own) || !is_rod(stated->kind) || own.ends() != 2 || !shape_kind(wanted).values_of) {
    return {found.kind};
  }
  found.kind = species_of(found.kind.name, {wanted, own.sites()}, flat);
  found.kind.sizes = own.sizes;
  found.has_inertia = false;
  return found;
}

}  // namespace rotorgas
