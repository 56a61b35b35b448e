#pragma once

// The search for a contact with a wall that accelerates or vibrates, for a point of any body.
//
// The gap is a parabola, from the flight and the wall's fall, plus a bounded wobble, from the
// body's rotation and the wall's vibration. While the parabola is clear of the wobble, one step
// crosses all that stretch. Otherwise the steps are those that rotor_contact.cpp explains, with the
// wall's accelerations added. Without a wobble the first step is exact.

#include <algorithm>
#include <cmath>

#include "collision/contact/contact.hpp"
#include "collision/epoch_frame.hpp"

namespace rotorgas {

/// A sphere of a body, over the plane in which a wall would rest.
struct WallApproach {
  double birth;
  double mean_gap;  ///< at birth, without what rotation adds
  double drift;     ///< the rate of that
  double swing;     ///< the most that rotation adds or takes away
  double pull;      ///< the greatest acceleration of that
  double diameter;
  double resolution;  ///< of the body's speeds
};

/// The first h > 0 at which gap + rate h - pull h^2 / 2 is 0, for a `gap` of 0 or more.
inline double parabola_root(double gap, double rate, double pull) {
  const double squared = rate * rate + 2 * pull * gap;
  if (rate < 0) return squared < 0 ? never : 2 * gap / (std::sqrt(squared) - rate);
  return pull > 0 ? (rate + std::sqrt(squared)) / pull : never;
}

/// A safe step for a surface that is not closing on a wall, under a `pull` above 0. Only one that
/// will not clear the wall by more than `sink` is let sink into it.
inline double parting_step(double gap, double opening, double pull, double sink) {
  const double squared = opening * opening + 2 * pull * gap;
  const double least = 2 * pull * sink;
  const double root = std::sqrt(squared > least ? squared : std::max(squared + least, 0.0));
  return std::max(opening + root, std::sqrt(least)) / pull;
}

/// The age of the flight at its first contact; any later than `horizon` stands for none.
/// `turning(age)` gives the Face::Lift that rotation adds to the gap.
template <class Turning>
double moving_wall_contact(const Face& wall, const WallApproach& body, double horizon,
                           Turning&& turning) {
  const double first_level = body.mean_gap - wall.fall * (0.5 * body.birth * body.birth);
  const double first_rise = body.drift - wall.fall * body.birth;
  const double band = body.swing + std::abs(wall.amplitude);
  const double wobble = body.pull + wall.shake;
  const double pull = wobble + wall.fall;
  const double sink = resting_depth * body.diameter;

  double age = first_level > band ? parabola_root(first_level - band, first_rise, wall.fall) : 0;
  while (body.birth + age < horizon) {
    const double level = first_level + (first_rise - 0.5 * wall.fall * age) * age;
    const double rise = first_rise - wall.fall * age;
    const Face::Lift turned = turning(age);
    const Face::Lift wave = wall.wave(body.birth + age);
    const double gap = level + (turned.height - wave.height);
    const double opening = rise + (turned.speed - wave.speed);
    const double wall_speed = std::abs(wall.fall * (body.birth + age)) + std::abs(wave.speed);

    double step = never;
    if (opening < -(body.resolution + speed_rounding * wall_speed)) {
      step = parabola_root(std::max(gap, 0.0), opening, pull);
      if (wobble * step * step <= gap_tolerance * body.diameter) return age + step;
    } else if (pull > 0) {
      step = parting_step(gap, opening, pull, sink);
    }
    if (level > band) step = std::max(step, parabola_root(level - band, rise, wall.fall));
    age += step;
  }
  return age;
}

}  // namespace rotorgas
