#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/shapes/inertia.hpp"
#include "model/shapes/kind.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

#define SHAPE(name) ShapeKind name##_shape();
#include "model/shapes/shapes.def"
#undef SHAPE

const ShapeKey* ShapeKind::key(std::string_view key_name) const {
  const auto found = std::ranges::find(keys, key_name, &ShapeKey::name);
  return found == keys.end() ? nullptr : &*found;
}

std::string ShapeKind::key_giving(ShapeKey::Gives gives) const {
  const auto found = std::ranges::find(keys, gives, &ShapeKey::gives);
  return found == keys.end() ? "shape" : found->name;
}

const std::vector<ShapeKind>& shape_kinds() {
  static const std::vector<ShapeKind> kinds{
#define SHAPE(name) name##_shape(),
#include "model/shapes/shapes.def"
#undef SHAPE
  };
  return kinds;
}

const ShapeKind& shape_kind(std::string_view name) {
  const auto found = std::ranges::find(shape_kinds(), name, &ShapeKind::name);
  if (found == shape_kinds().end()) throw InputError(fmt::format("there is no shape {}", name));
  return *found;
}

std::shared_ptr<const Shape> make_shape(Design design, bool flat) {
  const ShapeKind& kind = shape_kind(design.kind);
  for (const auto& [name, numbers] : design.values) {
    const ShapeKey* const key = kind.key(name);
    if (key != nullptr &&
        (key->form == ShapeKey::Form::spheres ? numbers.size() % 5 == 0
                                              : numbers.size() == key->fallback.size())) {
      continue;
    }
    throw InputError(fmt::format("a {} has no {} of {} numbers", kind.name, name, numbers.size()));
  }
  for (const ShapeKey& key : kind.keys) design.values.try_emplace(key.name, key.fallback);
  return kind.make(design, flat);
}

void Shape::set_sites(std::vector<Site> spheres) {
  sites = std::move(spheres);
  parts.clear();
  longest_arm = 0;
  for (const Site& site : sites) {
    parts.push_back({site.position, site.radius});
    longest_arm = std::max(longest_arm, norm(site.position));
  }
  smallest_radius = std::ranges::min(sites, {}, &Site::radius).radius;
  largest_radius = std::ranges::max(sites, {}, &Site::radius).radius;
}

std::string Shape::inertia_fault(bool flat) const {
  const std::vector<double>& inertia = design.inertia;
  if (flat && inertia.size() > 1) return "is one number in a plane: the moment about z";
  if (inertia.size() > 2)
    return fmt::format("is one number for a {}, or [across, along]", design.kind);
  for (std::size_t k = 0; k < inertia.size() && (design.solid || k == 0); ++k) {
    if (!(inertia[k] > 0)) return "must be more than 0";
    if (std::string far = far_from_scale(*this, inertia[k]); !far.empty()) return far;
  }
  if (flat || inertia.empty() || !(moments.z > 2 * moments.x * typed_slack)) return {};
  return fmt::format(
      "is {:g} across the axis, and no body has less than half of its moment along it, which is "
      "{:g}; give [across, along]",
      moments.x, moments.z);
}

}  // namespace rotorgas
