#pragma once

#include <cstdint>
#include <vector>

#include "collision/event_key.hpp"
#include "model/flight.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// What an event did, in the terms of Impact.
struct Outcome {
  Vec3 impulse;
  Vec3 separation;
  double energy_change = 0;
  float overlap = 0;
  bool from_bath = false;
  bool guarded = false;
  bool parted = false;  ///< the two ends are sure not to meet again before the horizon
};

/// What events do to flights. Each function depends on its arguments and the physics alone.
class Dynamics {
 public:
  explicit Dynamics(Physics physics);

  const Physics& physics() const { return physics_; }
  const Box& box() const { return physics_.box; }
  const Form& form(std::uint32_t species) const { return forms_[species]; }
  int spin_freedom(std::uint32_t species) const { return spin_freedom_[species]; }
  double diameter() const { return diameter_; }
  bool has_rotors() const { return has_rotors_; }
  /// Whether an event can change a Rotation or a Memo. If not, nothing reads or writes them.
  bool uses_spin_or_memo() const { return uses_spin_or_memo_; }
  /// Whether some law in use loses or gains energy.
  bool inelastic() const { return inelastic_; }
  /// Whether some law in use can create energy.
  bool heats() const { return heats_; }

  /// Sets `state` to the flight of `body` at time 0.
  void start(const Body& body, const BodyState& state) const;

  /// Applies the event `key` and starts new flights. `b` is null for a wall or a kick, and
  /// `contact_duration` is the collapse guard's.
  Outcome apply(const EventKey& key, const BodyState& a, const BodyState* b,
                double contact_duration, double horizon = never) const;

 private:
  /// A law, with what the hot path asks of it worked out.
  struct Rule {
    explicit Rule(const Law& source) : law(source), grips(law.grips()), elastic(law.elastic()) {}

    Law law;
    bool grips;
    bool elastic;
  };

  Outcome collide(const EventKey& key, const BodyState& a, const BodyState& b,
                  double contact_duration, double horizon) const;
  Outcome bounce(const EventKey& key, const BodyState& state, double contact_duration) const;
  Outcome kick(double time, const BodyState& state) const;
  void schedule_kick(const BodyState& state) const;

  Physics physics_;
  std::vector<Form> forms_;
  std::vector<int> spin_freedom_;
  std::vector<Rule> pair_rules_;  ///< a square table by species
  std::vector<Rule> wall_rules_;
  double diameter_;
  bool has_rotors_ = false;
  bool uses_spin_or_memo_ = false;
  bool inelastic_ = false;
  bool heats_ = false;
};

}  // namespace rotorgas
