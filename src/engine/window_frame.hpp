#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "model/flight.hpp"
#include "spatial/grid.hpp"
#include "spatial/proxy.hpp"

namespace rotorgas {

/// Turns flights into proxies, for one window of time on one grid.
class WindowFrame {
 public:
  WindowFrame() = default;
  /// `unit` is the length that proxies are measured in.
  WindowFrame(const Grid& space, double unit, double from, double until);

  /// A time, on the proxies' scale from -1/2 to 1/2.
  float moment(double time) const { return static_cast<float>((time - middle) * inverse_length_); }
  Sweep sweep(double from, double until) const { return {step, moment(from), moment(until)}; }

  /// The proxy of a sphere that is at `place` in the middle of the window, with margins for all the
  /// rounding in it and in the filter.
  Proxy proxy(Vec3 place, Vec3 velocity, double radius, std::uint32_t owner) const {
    const Vec3 travel = velocity * travel_scale_;
    const Vec3 size{std::abs(travel.x), std::abs(travel.y), std::abs(travel.z)};
    const double padded = radius * radius_scale_ + (size.x + size.y + size.z) * 0x1p-19 + margin_;
    const Vec3 extent = size * 0.5 - quarter_period_;
    if (!(padded + std::max(extent.x, std::max(extent.y, extent.z)) < 0)) [[unlikely]] {
      return {grid.point(place), std::numeric_limits<float>::infinity(), {}, owner};
    }
    return {
        grid.point(place),
        static_cast<float>(padded),
        {static_cast<float>(travel.x), static_cast<float>(travel.y), static_cast<float>(travel.z)},
        owner};
  }

  /// The proxy of a whole body.
  Proxy proxy(const Form& form, const Motion& motion, std::uint32_t owner) const {
    return proxy(motion.at(middle), motion.velocity, form.reach, owner);
  }

  /// Writes a proxy for each end, good from `from` to the end of the window.
  void end_proxies(const Form& form, Flight flight, double from, std::uint32_t owner,
                   Proxy* ends) const;

  Grid grid;
  double begin = 0;
  double middle = 0;
  double end = 0;
  std::array<float, 3> step{};  ///< of a GridPoint, in the proxies' unit

 private:
  double inverse_length_ = 0;
  double travel_scale_ = 0;
  double radius_scale_ = 0;
  double margin_ = 0;
  Vec3 quarter_period_;
};

}  // namespace rotorgas
