#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>

#include "model/flight.hpp"
#include "spatial/grid.hpp"
#include "spatial/proxy.hpp"

namespace rotorgas {

// Half a proxy in one register: x, y, z and a fourth lane. Every 64-bit processor has this width.
using Floats = float __attribute__((vector_size(16)));
using Words = std::uint32_t __attribute__((vector_size(16)));
using Integers = std::int32_t __attribute__((vector_size(16)));

struct ProxyHalves {
  Words place;
  Words travel;
};

inline constexpr Words first_three{0xffffffff, 0xffffffff, 0xffffffff, 0};

inline Words place_of(const Proxy& proxy) { return std::bit_cast<ProxyHalves>(proxy).place; }
inline Floats travel_of(const Proxy& proxy) {
  return std::bit_cast<Floats>(std::bit_cast<ProxyHalves>(proxy).travel & first_three);
}

/// Turns flights into proxies, for one window of time on one grid.
class WindowFrame {
 public:
  WindowFrame() = default;
  /// `unit` is the length that proxies are measured in.
  WindowFrame(const Grid& space, double unit, double from, double until);

  /// A time, on the proxies' scale from -1/2 to 1/2.
  float moment(double time) const { return static_cast<float>((time - middle) * inverse_length_); }

  /// The proxy of a sphere that is at `place` in the middle of the window.
  Proxy proxy(Vec3 place, Vec3 velocity, double radius, std::uint32_t owner) const {
    const GridPoint point = grid.point(place);
    return padded(Words{point[0], point[1], point[2], 0}, narrowed(velocity * travel_scale_),
                  static_cast<float>(radius * inverse_unit_), owner);
  }

  /// The proxy of a whole body.
  Proxy proxy(const Form& form, const Motion& motion, std::uint32_t owner) const {
    return proxy(motion.at(middle), motion.velocity, form.reach, owner);
  }

  /// Sets the ends and the swept radius of `probe`, whose body is set, from `from` on.
  void follow_ends(const Form& form, Flight flight, double from, Probe& probe) const;

  /// A length in the proxies' unit, if it is small enough to add to the radius of any proxy.
  std::optional<float> widening(double length) const {
    const auto wider = static_cast<float>(length * inverse_unit_);
    return wider < 0.01F * shortest_period_ ? std::optional(wider) : std::nullopt;
  }

  static float swept_radius(const Proxy& proxy) {
    const Floats square = travel_of(proxy) * travel_of(proxy);
    return proxy.radius + 0.5F * std::sqrt(square[0] + square[1] + square[2]);
  }

  Grid grid;
  double begin = 0;
  double middle = 0;
  double end = 0;
  Floats step{};  ///< of a GridPoint, in the proxies' unit

 private:
  static Floats narrowed(Vec3 a) {
    return Floats{static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z), 0};
  }

  /// Adds margins for all the rounding in a proxy and in the filters.
  Proxy padded(Words place, Floats travel, float radius, std::uint32_t owner) const {
    const auto size = std::bit_cast<Floats>(std::bit_cast<Words>(travel) & 0x7fffffffU);
    radius = radius * (1 + 0x1p-14F) + margin_ + (size[0] + size[1] + size[2]) * 0x1p-19F;
    const auto fits =
        std::bit_cast<std::array<std::int64_t, 2>>(size * 0.5F + radius < quarter_period_);
    if ((fits[0] & fits[1]) != -1) [[unlikely]] {
      radius = std::numeric_limits<float>::infinity();
      travel = Floats{};
    }
    const auto last = [](std::uint32_t value) { return Words{0, 0, 0, value}; };
    return std::bit_cast<Proxy>(
        ProxyHalves{(place & first_three) | last(std::bit_cast<std::uint32_t>(radius)),
                    (std::bit_cast<Words>(travel) & first_three) | last(owner)});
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
