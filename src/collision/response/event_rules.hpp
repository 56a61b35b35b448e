#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/epoch_frame.hpp"
#include "collision/event_key.hpp"
#include "collision/scenery.hpp"
#include "model/flight/flight.hpp"
#include "rotorgas/collision/restitution.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// What an event did, in the terms of Impact.
struct Outcome {
  Vec3 impulse;
  /// On a fixed body or the curved wall, Impact::lever. On a face of a box that resizes, the centre
  /// less that of the end.
  Vec3 separation;
  double energy_change = 0;
  float overlap = 0;
  bool from_bath = false;
  bool guarded = false;
};

/// The energies of rotation of an event's bodies, as Impact has them. One on an axle has its spin.
struct SpinEnergies {
  std::array<double, 2> before;
  std::array<double, 2> after;
};

/// The law between two species or at a wall, with what the hot path asks of it worked out.
struct PairRule {
  explicit PairRule(const Law& source)
      : law(source), restitution(law), grips(law.grips()), elastic(law.elastic()) {}

  /// The law with the restitution that it has at a closing speed.
  Law at(double closing_speed) const {
    Law now = law;
    now.restitution = restitution.at(closing_speed);
    return now;
  }

  Law law;
  Restitution restitution;
  bool grips;
  bool elastic;
};

class EventRules;

// Each kind of event has a file of its own. Its function ends the flights, and starts new ones.
Outcome apply_pair(const EventRules& rules, const EventKey& key, const BodyState& a,
                   const BodyState& b, double contact_duration);
/// For a pair of which one at least is on an axle.
Outcome apply_axle(const EventRules& rules, const EventKey& key, const BodyState& a,
                   const BodyState& b, double contact_duration);
Outcome apply_fixed(const EventRules& rules, const EventKey& key, const BodyState& state,
                    double contact_duration);
Outcome apply_wall(const EventRules& rules, const EventKey& key, const BodyState& state,
                   double contact_duration);
Outcome apply_kick(const EventRules& rules, double time, const BodyState& state);
/// Draws the time of a body's next kick.
void schedule_kick(const EventRules& rules, const BodyState& state);

/// The constants of a gas that its events need. What an event does depends on its flights, the
/// physics and the epoch's origin alone.
class EventRules {
 public:
  explicit EventRules(Physics physics);

  const Physics& physics() const { return physics_; }
  const Box& box() const { return physics_.box; }
  const EpochFrame& frame() const { return frame_; }
  /// Moves on to the frame of the epoch that starts at `origin`.
  void set_origin(double origin) { frame_ = {physics_, origin}; }
  /// Gives the box that frame's first size, and the speeds of its edges.
  void set_box(Vec3 size, Vec3 growth) {
    physics_.box.size = size;
    physics_.box.growth = growth;
  }
  const Scenery& scenery() const { return scenery_; }
  /// Where the flight of a fixed body is kept, for the owner to set. settle_scenery() must follow.
  BodyState fixed_state(std::uint32_t place) { return scenery_.bodies[place].state(); }
  void settle_scenery();
  /// Restarts the fixed bodies that turn at `time`, which becomes their time 0.
  void carry_scenery(double time);
  /// The fixed body that an event is with.
  const HeldState& fixed_of(const EventKey& key) const {
    return scenery_.bodies[key.second - fixed_partner];
  }
  /// The velocity of its surface, at `lever` from its centre.
  Vec3 surface_velocity(const HeldState& fixed, Vec3 lever) const;
  /// As drive_speed() gives it, or that of a fixed body's surface.
  double drive_speed() const { return drive_speed_; }
  /// That of the body which flies so.
  const BodyShape& shape(const Motion& motion) const {
    if (!has_sizes) [[likely]]
      return shapes_[motion.species];
    const ShapeRow row = shape_rows_[motion.species];
    return shapes_[row.first + (motion.id & row.id_mask)];
  }
  /// At a scale of 1.
  const BodyShape& species_shape(std::uint32_t species) const { return shapes_[species]; }
  int spin_freedom(std::uint32_t species) const { return spin_freedom_[species]; }
  const PairRule& pair_rule(std::uint32_t a, std::uint32_t b) const {
    return pair_rules_[a * spin_freedom_.size() + b];
  }
  const PairRule& wall_rule(const Face& wall) const { return wall_rules_[wall.index]; }
  /// The wall that an event is with.
  const Face& face_of(const EventKey& key) const {
    return frame_.faces()[key.second - wall_partner];
  }
  double gravity() const { return gravity_; }
  double diameter() const { return diameter_; }
  /// The median of the bodies' masses.
  double usual_mass() const { return usual_mass_; }

  /// A body's energy of rotation, without any spin that no law in use can change.
  double spin_energy(Flight flight) const {
    const int freedom = spin_freedom_[flight.motion.species];
    if (freedom == 0) return 0;
    const Vec3 axis = flight.rotation.axis;
    Vec3 momentum = flight.rotation.momentum;
    if (freedom == 2) momentum -= axis * dot(momentum, axis);
    return 0.5 * dot(momentum, over_inertia(shape(flight.motion), axis, momentum));
  }

  /// What SpinEnergies keeps of a body.
  double spin_record(const HeldState& body) const {
    if (has_axles && shape(body.motion).held && spin_freedom_[body.motion.species] > 0) [[unlikely]]
      return Axle(shape(body.motion), body.rotation, body.extras.roll_axis).spin;
    return spin_energy(body.flight());
  }
  /// A straight flight in the epoch's frame that matches a body's at `time`.
  Motion seen(const Motion& motion, double time) const {
    return has_axles && shape(motion).held ? frame_.tangent(motion, time) : motion;
  }

  /// Sets `state` to the flight of `body` at time 0.
  void start(const Body& body, const BodyState& state) const;

  /// The body at `time`, in the world's frame.
  Body body_at(const BodyState& state, double time) const {
    Body body = evaluate(shape(state.motion), box(), state, time);
    to_world(body, time);
    return body;
  }
  /// For a body that was evaluated in the frame of its flight.
  void to_world(Body& body, double time) const {
    if (frame_.plain() || shapes_[body.species].held) return;
    frame_.to_world(body.position, body.velocity, body.image, time);
  }

  /// Applies the event `key` and starts new flights. `b` is null unless it ends two, and
  /// `contact_duration` is the collapse guard's.
  Outcome apply(const EventKey& key, const BodyState& a, const BodyState* b,
                double contact_duration) const {
    if (b != nullptr) {
      if (has_axles && (shape(a.motion).held || shape(b->motion).held)) [[unlikely]]
        return apply_axle(*this, key, a, *b, contact_duration);
      return apply_pair(*this, key, a, *b, contact_duration);
    }
    if (key.is_on_fixed_body()) return apply_fixed(*this, key, a, contact_duration);
    return key.second == kick_partner ? apply_kick(*this, key.time, a)
                                      : apply_wall(*this, key, a, contact_duration);
  }

  bool has_compound = false;  ///< some body that moves is a cluster or a capsule
  bool has_axles = false;
  bool has_levers = false;    ///< there are held bodies, or a curved wall
  bool has_sizes = false;     ///< the bodies of some species differ in size
  bool resizes = false;       ///< as the box may
  bool changes_spin = false;  ///< an event can change a body's spin
  bool inelastic = false;     ///< some law in use loses or gains energy
  bool heats = false;         ///< some law in use can create energy

 private:
  /// Where a species' bodies find their shapes. The sum may wrap.
  struct ShapeRow {
    std::uint32_t first;
    std::uint32_t id_mask;
  };

  void add_scaled_shapes();

  Physics physics_;
  std::vector<BodyShape> shapes_;  ///< of each species, and then of each body that has a scale
  std::vector<ShapeRow> shape_rows_;
  std::vector<PairRule> wall_rules_;
  std::vector<int> spin_freedom_;
  std::vector<PairRule> pair_rules_;  ///< a square table by species
  double diameter_;
  double usual_mass_;
  double gravity_;  ///< its size
  double drive_speed_;
  EpochFrame frame_;
  Scenery scenery_;
};

}  // namespace rotorgas
