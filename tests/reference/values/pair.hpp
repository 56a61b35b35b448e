#pragma once

// Two bodies alone in space, each a sphere or a rotor with equal ends.

#include <array>
#include <optional>

#include "dice.hpp"

namespace reference {

struct Kind {
  double bond = 0;     ///< 0 for a sphere
  bool solid = true;   ///< or else the ends' masses are points
  bool rough = false;  ///< perfectly so, and only a sphere

  int ends() const { return bond > 0 ? 2 : 1; }
  double arm(int end) const { return bond * (end - 0.5); }
  double inertia() const { return bond * bond / 4 + (solid || bond == 0 ? 0.1 : 0); }
  int spin_freedom() const { return bond > 0 ? 2 : rough ? 3 : 0; }
};

struct Body {
  Kind kind;
  Vec centre, axis, velocity, spin;

  Vec lever(int end) const { return axis * kind.arm(end); }
};

struct Pair {
  std::array<Body, 2> body;
  std::array<int, 2> end{};  ///< those that touch, or last did
  Vec normal;                ///< from the second body to the first

  /// A contact drawn evenly over the orientations and over the surface of each pair of ends. It has
  /// no value if other ends would overlap.
  static std::optional<Pair> touching(const Kind& a, const Kind& b, Dice& dice);

  /// What this contact adds to the impact rate over the density, as a mean over all draws.
  double rate() const;

  /// Draws the motion with which bodies at kT = 1 arrive at this contact.
  void draw_approach(Dice& dice);

  /// The same pair with time running backwards.
  Pair reversed() const;

  /// An elastic impact.
  void strike();

  /// Flies to the next impact, or returns false if the bodies part for good.
  bool fly_to_impact();

 private:
  double mobility() const;
  double opening_speed() const;
  void push(Vec impulse);
};

}  // namespace reference
