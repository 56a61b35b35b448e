#pragma once

// What a shape's file declares. Its config keys, their messages and its imports follow from that.
// docs/contributing/shapes.md says how to add one.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/shape.hpp"

namespace rotorgas {

/// A key of [species.NAME] that only some shapes have.
struct ShapeKey {
  enum class Form : std::uint8_t {
    size,          ///< a number above 0
    size_or_zero,  ///< a number of 0 or more
    each_end,      ///< two sizes, or one for both
    spheres,       ///< a list of tables
    ends,          ///< "solid" or "point", which is Design::solid
  };
  /// What it says of a body. A file that a run starts from may know some of these, and not others.
  enum class Gives : std::uint8_t { radii, masses, places, inertia };

  std::string name;
  Gives gives;
  std::vector<double> fallback;  ///< the default
  Form form = Form::size;
};

struct ShapeKind {
  std::string name;
  std::vector<ShapeKey> keys;  ///< in the order of a resolved config
  /// `design` has a value for each key.
  std::shared_ptr<const Shape> (*make)(const Design& design, bool flat);
  /// The values of a body with these spheres, as a file gives them. Without it, a config must say.
  decltype(Design::values) (*values_of)(std::span<const Site> spheres) = nullptr;

  /// Null if it has no such key.
  const ShapeKey* key(std::string_view key_name) const;
  /// Its first key that gives this, or else "shape".
  std::string key_giving(ShapeKey::Gives gives) const;
};

/// For ShapeKind::make.
template <class Type>
std::shared_ptr<const Shape> construct_shape(const Design& design, bool flat) {
  return std::make_shared<const Type>(design, flat);
}

const std::vector<ShapeKind>& shape_kinds();
/// Throws InputError if there is none.
const ShapeKind& shape_kind(std::string_view name);

}  // namespace rotorgas
