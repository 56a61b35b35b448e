#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>

#include "model/flight.hpp"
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

inline float sum_of_three(Floats a) { return a[0] + a[1] + a[2]; }
inline float length(Floats a) { return std::sqrt(sum_of_three(a * a)); }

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

/// Turns flights into proxies, for one window of time on one grid.
class WindowFrame {
 public:
  WindowFrame() = default;
  /// `unit` is the length that proxies are measured in.
  WindowFrame(const Grid& space, double unit, double from, double until);

  float in_units(double length) const { return static_cast<float>(length * inverse_unit_); }
  /// A time, on the proxies' scale from -1/2 to 1/2.
  float moment(double time) const { return static_cast<float>((time - middle) * inverse_length_); }

  /// The proxy of a sphere that is at `place` in the middle of the window.
  ProxyHalves proxy(Vec3 place, Vec3 velocity, double radius, std::uint32_t owner) const {
    const GridPoint point = grid.point(place);
    return padded(Words{point[0], point[1], point[2], 0}, narrowed(velocity * travel_scale_),
                  in_units(radius), owner);
  }

  /// The proxy of a whole body.
  ProxyHalves proxy(const Form& form, const Motion& motion, std::uint32_t owner) const {
    return proxy(motion.at(middle), motion.velocity, form.reach, owner);
  }

  /// Sets the ends and the swept radius of `probe`, whose body is set, from `from` on.
  void follow_ends(const Form& form, Flight flight, double from, Probe& probe) const;

  /// Likewise for a whole window of flights. `corners` go back from its end, with their centres
  /// measured from the body's proxy, and the axis strays from each chord by at most `sag`.
  void envelop_ends(const Form& form, std::span<const Corner> corners, float sag,
                    Probe& probe) const;
  /// A rotor's axis, well enough for a corner.
  static Floats rough_axis(Flight flight, double time);

  /// A length in the proxies' unit, if it is small enough to add to the radius of any proxy.
  std::optional<float> widening(double length) const {
    const float wider = in_units(length);
    return wider < 0.01F * shortest_period_ ? std::optional(wider) : std::nullopt;
  }

  /// `radius`, or infinity if a proxy so wide and fast could meet another through two images.
  float finite_if_near(float radius, float travel) const {
    const bool near = radius + travel / 2 < 0.2F * shortest_period_;
    return near ? radius : std::numeric_limits<float>::infinity();
  }

  static float swept_radius(ProxyHalves proxy) {
    return proxy.radius() + 0.5F * length(proxy.travel());
  }

  Grid grid;
  double begin = 0;
  double middle = 0;
  double end = 0;
  Floats step{};  ///< of a GridPoint, in the proxies' unit

 private:
  /// The proxy of an end, whose `offset` and `travel` are those relative to `body`.
  ProxyHalves end_proxy(ProxyHalves body, Floats offset, Floats travel, float radius) const;

  /// Adds margins for all the rounding in a proxy and in the filters.
  ProxyHalves padded(Words place, Floats travel, float radius, std::uint32_t owner) const {
    const auto size = std::bit_cast<Floats>(std::bit_cast<Words>(travel) & 0x7fffffffU);
    radius = radius * (1 + 0x1p-14F) + margin_ + (size[0] + size[1] + size[2]) * 0x1p-19F;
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
};

}  // namespace rotorgas
