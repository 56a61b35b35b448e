#pragma once

// The course of a box that is compressed or held at a pressure. Within an epoch its edges change at
// steady speeds, so flights stay straight. Between two epochs comes a *turn*: the velocities are
// scaled back to the temperature, and the next speeds and the next epoch's length are chosen. All
// of that follows from exact sums over the bodies and the events, so no schedule can change a bit.
// docs/contributing/resizing.md derives the rules.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "collision/epoch.hpp"
#include "collision/resizing/box_tally.hpp"
#include "model/freedom.hpp"

namespace rotorgas {

/// An impulse whose square is this many times impulse_scale_squared() ends a moving box's epoch.
inline constexpr double braking_factor = 32;

class BoxCourse {
 public:
  /// Shows the state of every body, in batches, and perhaps from several threads at a time.
  using EachBody = std::function<void(const std::function<void(std::span<const BodyState>)>&)>;

  /// For a gas that starts with the flights of `each`. Throws InputError if it has no temperature.
  BoxCourse(const EventRules& rules, const EachBody& each);
  /// From what numbers() gave. It puts the box back into the `rules`.
  BoxCourse(EventRules& rules, std::span<const double> numbers);
  static const std::size_t number_count;
  std::vector<double> numbers() const;

  // The three steps of a turn. The first comes before the flights are carried over, at the time
  // `now` of the epoch that ends, and the last after the next epoch has been surveyed.
  void close(const EventRules& rules, double now, const EachBody& each);
  void hold_temperature(const EventRules& rules, const EachBody& each);
  void open(EventRules& rules, Epoch& epoch, const EachBody& each);

  /// Ends the epoch `now`, before an impulse that shows the box to be running into a jam. The
  /// pressure of cold clusters gives no earlier sign of that. Returns false if the box stands
  /// still.
  bool brake(Epoch& epoch, double now);

  /// Throws RunError if the box cannot go on.
  void require_room(const EventRules& rules, double time) const;
  BoxState state(const Epoch& epoch, double now) const;
  BoxEnergy energy(const EventRules& rules, double now, const EachBody& each) const;
  /// The length that the epoch would have in a box of one size.
  double free_length() const { return state_.free_length; }

  BoxTally tally;  ///< of the open epoch

 private:
  /// The gas's heat, against its drift.
  struct Heat {
    Vec3 drift;
    double temperature = 0;
    Vec3 kinetic;  ///< the kinetic part of P V along each axis
  };

  enum class Phase : std::uint8_t { moving, last, wedged, arrived, jammed, too_small };

  /// All that lasts from one epoch to the next. It is stored as the doubles that it is made of.
  struct State {
    Vec3 size;
    Vec3 growth;
    double first_volume = 0;
    double temperature = 0;  ///< that is held
    double pace = 0;         ///< about the time in which a body flies a diameter at that
    double phase = 0;
    double wanted_length = 0;
    double free_length = 0;
    double volume_integral = 0;
    double square_integral = 0;
    double work = 0;  ///< less the flow's energy at the epoch's start
    double heat = 0;
    double opening_temperature = 0;
    Vec3 opening_kinetic;
    double compressibility = 0;
    // Of a compression.
    double strain_rate = 0;  ///< negative if it shrinks
    double duration = 0;
    Vec3 first_size;
    double next_landmark = 0;
    double at_landmark = 0;
    // Under a pressure.
    Vec3 piston;           ///< its velocity, in units of its thermal one
    double stiffness = 0;  ///< the mean Z, which its mass is chosen for
    double mean_rate = 0;  ///< of Past::flights
    double memory = 0;     ///< the turns that those two are means of
    double turns = 0;
  };

  /// What the epoch that has just closed was like.
  struct Past {
    double length = 0;
    double flights = 0;  ///< as a share of those that an epoch should have
    double volume = 0;
    double gained = 0;  ///< as a share of the heat
    Vec3 load;          ///< P V along each axis
  };

  Phase phase() const { return static_cast<Phase>(state_.phase); }
  void set_phase(Phase next) { state_.phase = static_cast<double>(next); }
  Heat measure_heat(const EventRules& rules, const EachBody& each) const;
  bool holds_temperature(const Physics& physics) const;
  /// The integrals of BoxState over the first `lapse` of the open epoch.
  std::array<double, 2> volume_integrals(double lapse) const;
  /// Each chooses the length of `epoch`, and returns the size that the box is to have at its end.
  Vec3 compress(const Physics& physics, Epoch& epoch);
  Vec3 follow_pressure(const Physics& physics, Epoch& epoch);
  /// Returns whether the last epoch told enough of the gas for the piston to move.
  bool tune_piston(const Physics& physics, Epoch& epoch);
  /// Notes how near a jam has come, and whether the compression ends here.
  void judge_compression(const Compression& compression);

  Freedom freedom_;
  State state_;
  Past past_;  ///< only within a turn
};

}  // namespace rotorgas
