#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>

#include "collision/epoch_frame.hpp"
#include "model/flight/flight.hpp"
#include "spatial/end_proxies.hpp"
#include "spatial/grid.hpp"
#include "spatial/proxy.hpp"

namespace rotorgas {

// Half a proxy in one register: x, y, z and a fourth lane. Every 64-bit processor has this width.
using Floats = float __attribute__((vector_size(16)));
using Words = std::uint32_t __attribute__((vector_size(16)));
using SignedWords = std::int32_t __attribute__((vector_size(16)));

inline constexpr Words first_three{0xffffffff, 0xffffffff, 0xffffffff, 0};

inline Floats narrowed(Vec3 a) {
  return Floats{static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z), 0};
}

inline Floats absolute(Floats a) {
  return std::bit_cast<Floats>(std::bit_cast<Words>(a) & 0x7fffffffU);
}

inline float sum_of_three(Floats a) { return a[0] + a[1] + a[2]; }
inline float length(Floats a) { return std::sqrt(sum_of_three(a * a)); }

/// A length as steps of a GridPoint. Whole periods come off, so that the rest fits in 31 bits.
inline Words steps_of(Floats length, Floats steps_per_unit) {
  Floats turns = length * (steps_per_unit * 0x1p-32F);
  turns -= (turns + 0x1.8p23F) - 0x1.8p23F;
  return std::bit_cast<Words>(__builtin_convertvector(turns * 0x1.fffffep31F, SignedWords));
}

/// Where a body is when one of its flights starts or ends.
struct Corner {
  double time;
  Vec3 centre;
  Floats axis;
};

/// A proxy in two registers. It goes to and from memory whole, since reading at once what was
/// written in pieces stalls the processor.
struct ProxyHalves {
  Words place;  ///< and the radius
  Words rest;   ///< the travel and the owner

  static ProxyHalves load(const Proxy& proxy) {
    ProxyHalves halves{};
    std::memcpy(&halves.place, reinterpret_cast<const char*>(&proxy), sizeof(Words));
    std::memcpy(&halves.rest, reinterpret_cast<const char*>(&proxy) + sizeof(Words), sizeof(Words));
    return halves;
  }
  void store(Proxy& proxy) const {
    std::memcpy(reinterpret_cast<char*>(&proxy), &place, sizeof(Words));
    std::memcpy(reinterpret_cast<char*>(&proxy) + sizeof(Words), &rest, sizeof(Words));
  }

  float radius() const { return std::bit_cast<Floats>(place)[3]; }
  Floats travel() const { return std::bit_cast<Floats>(rest & first_three); }
  ProxyHalves with_radius(float radius) const {
    return {(place & first_three) | Words{0, 0, 0, std::bit_cast<std::uint32_t>(radius)}, rest};
  }
  /// Hides a visible proxy, and shows a hidden one.
  ProxyHalves toggled() const { return {place ^ Words{0, 0, 0, 0x80000000}, rest}; }
};

/// A sphere in straight flight, in the grid's coordinates.
struct Track {
  Vec3 place;  ///< in the middle of the window
  Vec3 velocity;
  double radius;
};

/// A flight, and the probe that is to hold its ends from `from` on.
struct EndsToFollow {
  const BodyShape* shape;
  const Motion* motion;
  const Rotation* rotation;
  double from;
  Probe* probe;
  std::optional<float> widening;  ///< if the probe is then to be published
};

/// Turns flights into proxies, for one window of time on one grid.
///
/// Under gravity the grid falls, and is at rest in the world at the middle of the window. Under
/// shear it leans with the flow, so that the sliding images make a plain torus of it, and a body
/// moves across it only by its own velocity. Leaning stretches a sphere, and its proxy is wider.
class WindowFrame {
 public:
  WindowFrame() = default;
  /// `unit` is the length that proxies are measured in. Flights are in the frame `epoch`, if given.
  WindowFrame(const Grid& space, double unit, double from, double until,
              const EpochFrame* epoch = nullptr, bool is_narrow = false);

  /// About the most by which the grid's lean ever stretches a length in `box`.
  static double greatest_stretch(const Box& box);

  /// What holds a sphere that is at `place` in the middle of the window.
  Track track(Vec3 place, Vec3 velocity, double radius) const {
    if (!driven_) [[likely]]
      return {place, velocity, radius};
    const double y = place.y - level_;
    return {place + fallen_ - Vec3{lean_ * y, 0, 0},
            velocity + falling_ - Vec3{shear_rate_ * y + lean_ * velocity.y, 0, 0},
            radius * stretch_ + std::abs(velocity.y) * bow_};
  }
  Track track(const Motion& motion, double radius) const {
    return track(motion.at(middle), motion.velocity, radius);
  }
  /// The square of a bound on the speed at which a flight crosses the grid.
  double squared_speed(const Motion& motion) const {
    const Vec3 velocity = driven_ ? track(motion, 0).velocity * (1 + turn_) : motion.velocity;
    return dot(velocity, velocity);
  }

  float in_units(double length) const { return static_cast<float>(length * inverse_unit_); }
  /// A time, on the proxies' scale from -1/2 to 1/2.
  float moment(double time) const { return static_cast<float>((time - middle) * inverse_length_); }

  /// The proxy of a sphere that is at `place` in the middle of the window.
  ProxyHalves proxy(Vec3 place, Vec3 velocity, double radius, std::uint32_t owner) const {
    return proxy(track(place, velocity, radius), owner);
  }
  ProxyHalves proxy(const Track& path, std::uint32_t owner) const {
    return proxy(grid.point(path.place), path, owner);
  }
  /// The same, where the path's `point` on the grid is known.
  ProxyHalves proxy(GridPoint point, const Track& path, std::uint32_t owner) const {
    return padded(Words{point[0], point[1], point[2], 0}, narrowed(path.velocity * travel_scale_),
                  in_units(path.radius), owner);
  }

  /// The proxy of a whole body.
  ProxyHalves proxy(const BodyShape& shape, const Motion& motion, std::uint32_t owner) const {
    return proxy(motion.at(middle), motion.velocity, shape.reach, owner);
  }

  /// Sets the ends and the swept radius of `probe`, whose body is set, from `from` on.
  void follow_ends(const BodyShape& shape, Flight flight, double from, Probe& probe) const {
    const EndsToFollow job{&shape, &flight.motion, &flight.rotation, from, &probe};
    follow_ends({&job, 1});
  }
  void follow_ends(std::span<const EndsToFollow> jobs) const;

  /// Likewise for a whole window of flights. `corners` go back from its end, with their centres
  /// measured from the body's proxy, and the axis strays from each chord by at most `sag`.
  void envelop_ends(const BodyShape& shape, std::span<const Corner> corners, float sag,
                    Probe& probe) const;
  /// A rotor's axis, well enough for a corner.
  static Floats rough_axis(Flight flight, double time);

  /// A length in the proxies' unit, if it is small enough to add to the radius of any proxy.
  std::optional<float> widening(double length) const {
    const float wider = in_units(length * stretch_);
    return wider < 0.01F * shortest_period_ ? std::optional(wider) : std::nullopt;
  }

  /// `radius`, or infinity if a proxy so wide and fast could meet another through two images.
  float finite_if_near(float radius, float travel) const {
    const bool near = radius + travel / 2 < 0.2F * shortest_period_;
    return near ? radius : std::numeric_limits<float>::infinity();
  }

  /// Four offsets along one axis, in the proxies' unit, as steps of a GridPoint.
  Words steps_along(std::size_t axis, Floats offsets) const {
    return steps_of(offsets, Floats{} + steps_per_unit_[axis]);
  }

  static float swept_radius(ProxyHalves proxy) {
    return proxy.radius() + 0.5F * length(proxy.travel());
  }

  Grid grid;
  double begin = 0;
  double middle = 0;
  double end = 0;
  /// The box is so short, beside the proxies, that the filters must mind further images.
  bool narrow = false;
  Lean upright;   ///< for bodies whose spheres are all about a unit wide
  Floats step{};  ///< of a GridPoint, in the proxies' unit

 private:
  /// The proxy of an end, whose `offset` and `travel` are those relative to `body`.
  ProxyHalves end_proxy(ProxyHalves body, Floats offset, Floats travel, float radius) const;

  /// Adds margins for all the rounding in a proxy and in the filters.
  ProxyHalves padded(Words place, Floats travel, float radius, std::uint32_t owner) const {
    const Floats size = absolute(travel);
    radius = radius * radius_margin + margin_ + sum_of_three(size) * travel_margin;
    const auto fits =
        std::bit_cast<std::array<std::int64_t, 2>>(size * 0.5F + radius < quarter_period_);
    if ((fits[0] & fits[1]) != -1) [[unlikely]] {
      radius = std::numeric_limits<float>::infinity();
      travel = Floats{};
    }
    return ProxyHalves{place, (std::bit_cast<Words>(travel) & first_three) | Words{0, 0, 0, owner}}
        .with_radius(radius);
  }

  double inverse_length_ = 0;
  double inverse_unit_ = 0;
  double travel_scale_ = 0;
  float margin_ = 0;
  float shortest_period_ = std::numeric_limits<float>::max();
  Floats quarter_period_{};
  Floats steps_per_unit_{};

  bool driven_ = false;  ///< the grid falls or leans
  Vec3 fallen_;          ///< the flights' frame, at the middle of the window
  Vec3 falling_;
  double level_ = 0;  ///< the y about which the grid leans
  double lean_ = 0;   ///< its x for each unit of y, at the middle of the window
  double shear_rate_ = 0;
  double turn_ = 0;     ///< the size of the change of `lean_` over the window
  double stretch_ = 1;  ///< of any length, at any time of the window
  double bow_ = 0;  ///< how far a straight flight strays from its track, for a unit speed along y
};

}  // namespace rotorgas
