#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

struct Box;

/// One sphere of a body, which is also called an end.
struct Site {
  Vec3 position;
  double radius = 0.5;
  double mass = 1;

  bool operator==(const Site&) const = default;
};

/// A shape as a config states it.
struct Design {
  std::string kind = "sphere";  ///< the value of the key `shape`
  /// By key. One that is absent has its default. `spheres` has x, y, z, radius and mass for each.
  std::map<std::string, std::vector<double>> values;
  bool solid = true;  ///< each sphere is a uniform ball rather than a point mass
  /// Replaces the moments of inertia that the shape gives, unless it is empty. One number is a
  /// sphere's moment or that across an axis, two are across and along, and nine a tensor by rows.
  std::vector<double> inertia;

  double number(const std::string& key) const { return values.at(key).at(0); }
};

/// All that follows from a design. Each kind of shape is a type that fills this in, and the rest of
/// the program asks these questions, and not which kind it is. Places are in the body's own frame:
/// from the centre of mass, with z along Body::axis and x along Body::roll_axis, which are
/// principal axes. In a plane, spheres are discs and the volume is an area.
class Shape {
 public:
  /// What it takes to say how a body is turned.
  enum class Orientation : std::uint8_t { none, axis, frame };

  /// All the points within `radius` of a segment along z: a sphere, if that has no length.
  struct Part {
    Vec3 centre;
    double radius = 0;
    double half_length = 0;
  };

  /// A capsule along z that holds the body.
  struct Hull {
    double radius = 0;
    double length = 0;  ///< between the centres of its caps
    double middle = 0;
  };

  virtual ~Shape() = default;

  /// False if no way of turning it lets it fit between the walls of `box`.
  virtual bool fits_between_walls(const Box& box) const = 0;
  /// Why no body of this shape can have the design's inertia; empty if one can.
  virtual std::string inertia_fault(bool flat) const;
  /// Whether that inertia needs mass outside its surface, in three dimensions.
  virtual bool inertia_exceeds_surface() const = 0;
  /// The same with its spheres nearer to the centre, at `share` of their distances.
  virtual std::shared_ptr<const Shape> drawn_in(double share, bool flat) const = 0;

  /// Whether it is more than one sphere, or two and nothing between them.
  bool is_compound() const { return swept || orientation == Orientation::frame; }

  Design design;
  std::string fault;  ///< why its sizes make no body; if so, nothing below means anything
  std::string doubt;  ///< what may surprise its user about them

  std::vector<Site> sites;
  std::vector<Site> given;  ///< the same spheres in the species' frame, which the design uses
  std::array<Vec3, 2> axes{Vec3{0, 0, 1}, Vec3{1, 0, 0}};  ///< its own z and x, in that frame
  std::vector<Part> parts;                                 ///< the body is their union
  std::vector<std::array<int, 2>> bonds;                   ///< the sites that are drawn joined
  Hull hull;

  Orientation orientation = Orientation::none;
  bool swept = false;      ///< the space between its two sites is solid too
  bool top = false;        ///< its spheres, or its inertia, are not symmetric about its axis
  int smooth_freedom = 0;  ///< the components of spin that smooth impacts can change

  double mass = 0;
  Vec3 moments;  ///< those of a top fall from x to z
  double volume = 0;
  double length = 0;       ///< its greatest extent
  double reach = 0;        ///< the radius of the least sphere about the centre that holds it
  double longest_arm = 0;  ///< from the centre of mass to that of a sphere
  double smallest_radius = 0;
  double largest_radius = 0;

 protected:
  /// Sets `sites`, and all that follows from them alone. Each is a part.
  void set_sites(std::vector<Site> spheres);
};

/// Throws InputError if the design has a kind or a key that no shape has.
std::shared_ptr<const Shape> make_shape(Design design, bool flat = false);

}  // namespace rotorgas
