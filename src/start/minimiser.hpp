#pragma once

// Dense starts. Overlapping surfaces repel each other like springs, and the FIRE minimiser runs
// downhill: damped dynamics that steers along the force and stops dead when it overshoots. The
// springs reach a margin beyond contact, so true overlaps vanish long before the energy does. If
// the energy stalls the margin shrinks, and when none is left the packing is jammed.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

class Minimiser {
 public:
  virtual ~Minimiser() = default;

  /// Returns whether it got rid of every overlap. The energy has stalled if 100 iterations leave
  /// more than the share `stalled` of it.
  bool run(double margin, double stalled);
  /// Shakes the ends at `speed` radii in unit time along each axis, cooling to a third of that.
  void anneal(double margin, double speed, int steps);
  /// How deeply the ends overlapped when run() gave up, in radii: a root mean square over springs.
  double mean_overlap() const { return std::sqrt(latest_.energy / latest_.springs) - margin_; }

  /// Frees bodies that are caught in each other, if they can be. Returns whether it tried.
  virtual bool untangle() { return false; }
  virtual std::size_t end_count() const = 0;
  virtual void write_back() = 0;

 protected:
  struct Sums {
    double energy = 0;  ///< in squared radii
    double power = 0;
    double speed = 0;  ///< squared
    double force = 0;  ///< squared
    double springs = 0;
    double overlaps = 0;
    double moved = 0;  ///< in squared radii
    double sweep = 0;  ///< the longest move of a large end, in radii of its smallest neighbour

    /// Adds all but the last two.
    void add_forces(const Sums& other);
  };

  /// The force of a spring across `gap`, whose ends have at least `radius`.
  static double spring(double gap, double margin, double radius, Sums& sums) {
    const double push = margin - gap;
    if (push <= 0) return 0;
    sums.energy += (push / radius) * (push / radius);
    sums.springs += 1;
    sums.overlaps += static_cast<int>(overlaps(gap, margin));
    return push;
  }
  static bool overlaps(double gap, double margin) { return gap < 0.02 * margin; }

  /// Lists all within `skin` radii of touching.
  virtual void list_neighbours(double skin) = 0;
  virtual Sums add_forces() = 0;
  /// One step in time; returns how far the ends moved, as a root mean square in radii.
  virtual double move(double step, double kept_velocity, double kick) = 0;
  /// `draw` counts the random numbers.
  virtual void shake(double speed, std::uint64_t draw) = 0;
  virtual void stop() = 0;
  /// May hold still, until wake_all(), the bodies with no overlap among their neighbours. The lists
  /// and forces must be fresh.
  virtual void focus() {}
  virtual void wake_all() {}

  double margin_ = 0;  ///< how far the springs reach beyond contact, in radii

 private:
  Sums latest_;
  std::uint64_t draws_ = 1000;  ///< past those that scattered the bodies
};

/// For spheres and rotors, whose ends move on their own and are tied by their bonds.
std::unique_ptr<Minimiser> end_minimiser(const Physics& physics, std::vector<Body>& bodies);
/// For any shapes, which move and turn as wholes.
std::unique_ptr<Minimiser> rigid_minimiser(const Physics& physics, std::vector<Body>& bodies);

/// The periodic image of a place that is inside the box.
Vec3 into_box(const Box& box, Vec3 position);

}  // namespace rotorgas
