#pragma once

#include <array>
#include <queue>
#include <vector>

#include "dice.hpp"

namespace reference {

/// The stress xx, yy, zz, xy, xz, yz and the heat current x, y, z, each times the volume.
using Currents = std::array<double, 9>;

/// Smooth spheres in a periodic cube, moved from one event to the next. They start on a simple
/// cubic lattice at kT = 1.
class SphereFluid {
 public:
  SphereFluid(std::size_t count, double density, double restitution, Dice& dice);

  /// Runs on for a time, and returns the integrals of the currents over it. That of heat needs
  /// elastic impacts.
  Currents advance(double time);

  long impacts() const { return impacts_; }

  /// The mean of the speed to this power.
  double speed_moment(int power) const;

 private:
  struct Sphere {
    Vec place;  ///< at `time`
    Vec velocity;
    double time = 0;
    std::array<int, 3> cell{};
    long impacts = 0;
    long plans = 0;
  };

  /// A sphere's next impact, or its passage into another cell.
  struct Event {
    double time;
    int sphere;
    int partner;  ///< or, for a passage, -1 less the axis
    long plan;
    long partner_impacts;

    bool operator<(const Event& other) const { return time > other.time; }
  };

  std::vector<int>& members(const std::array<int, 3>& cell);
  Sphere& brought_to_now(int index);
  void flow_until(double time);
  void plan(int index);
  void pass(int index, int axis);
  void collide(int first, int second);

  double restitution_;
  double side_;
  int cells_;  ///< along each axis
  double now_ = 0;
  long impacts_ = 0;
  std::vector<Sphere> spheres_;
  std::vector<std::vector<int>> members_;
  std::vector<int> near_;  ///< scratch space of `plan`
  std::priority_queue<Event> events_;
  Currents streaming_{};  ///< what the flights carry in a unit of time
  Currents integrals_{};
};

}  // namespace reference
