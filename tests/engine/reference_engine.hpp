#pragma once

// The definition of the right answer: test all pairs and all images in reach, apply the earliest
// event, and repeat. No grid, no window, no thread.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "collision/contact/contact.hpp"
#include "collision/contact/fixed_contact.hpp"
#include "collision/contact/piece.hpp"
#include "collision/epoch.hpp"
#include "collision/resizing/box_course.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas::testing {

class ReferenceEngine {
 public:
  ReferenceEngine(const Physics& physics, const std::vector<Body>& bodies)
      : rules_(physics), entries_(physics.moving_count()), places_(bodies.size()) {
    for (const Body& body : bodies) {
      const std::uint32_t place = rules_.scenery().place_of(body.id, body.species);
      const bool fixed = physics.species[body.species].fixed;
      places_[body.id] = place;
      rules_.start(body, fixed ? rules_.fixed_state(place) : entries_[place].state());
    }
    rules_.settle_scenery();
    if (physics.box.resizes()) course_.emplace(rules_, each_body());
    begin_epoch(0);
  }

  void advance_to(double time) {
    while (true) {
      run_until(std::clamp(epoch_.within(time), 0.0, epoch_.length));
      // A box that resizes turns as soon as its epoch is over.
      if (course_ ? now_ < epoch_.length : epoch_.within(time) <= epoch_.length) return;
      if (course_) course_->close(rules_, now_, each_body());
      for (Entry& entry : entries_) carry_over(rules_, epoch_, entry.state());
      rules_.carry_scenery(now_);
      rules_.set_box(rules_.frame().size_at(now_), {});
      begin_epoch(epoch_.origin + epoch_.length);
    }
  }

  std::vector<Body> bodies() {
    std::vector<Body> all(places_.size());
    for (Entry& entry : entries_) all[entry.motion.id] = rules_.body_at(entry.state(), now_);
    for (HeldState fixed : rules_.scenery().bodies)
      all[fixed.motion.id] = rules_.body_at(fixed.state(), now_);
    return all;
  }

  EventCounts counts;
  int brakes = 0;  ///< epochs that a box has ended early
  /// advance_to() throws TooLong after so many impacts, or at so long a chain at one instant.
  std::int64_t most_impacts = std::numeric_limits<std::int64_t>::max();
  std::uint32_t most_depth = std::numeric_limits<std::uint32_t>::max();
  double most_impulse = never;  ///< or at such an impulse, which shows a body that a drive crushes
  struct TooLong {};

 private:
  struct Entry : HeldState {
    std::optional<std::uint32_t> depth;  ///< of the event that began the flight
  };

  const BodyShape& shape(const HeldState& body) const { return rules_.shape(body.motion); }
  WholeFlight whole(const HeldState& body) const { return WholeFlight::of(shape(body), body); }
  std::uint32_t pieces(const HeldState& body) const { return whole(body).pieces(); }

  BoxCourse::EachBody each_body() {
    return [this](const auto& visitor) {
      for (Entry& entry : entries_) visitor(std::array{entry.state()});
    };
  }

  void begin_epoch(double origin) {
    if (course_) course_->hold_temperature(rules_, each_body());
    EpochSurvey survey;
    for (Entry& entry : entries_) {
      survey.add(rules_, entry.flight());
      entry.depth.reset();
    }
    rules_.set_origin(origin);
    epoch_ = survey.epoch(rules_, origin);
    if (course_) course_->open(rules_, epoch_, each_body());
    now_ = 0;
  }

  void run_until(double end) {
    if (course_ && end > now_) course_->require_room(rules_, epoch_.origin);
    while (const std::optional<EventKey> key = earliest(end)) {
      if (counts.impacts + counts.wall_impacts >= most_impacts || key->depth >= most_depth)
        throw TooLong();
      Entry& a = entries_[places_[key->first]];
      Entry& b = key->has_two_bodies() ? entries_[places_[key->second]] : a;
      const BodyState second = b.state();
      const std::array before{a, b};
      const Outcome outcome =
          rules_.apply(*key, a.state(), &a == &b ? nullptr : &second, epoch_.contact_duration);
      if (course_ &&
          dot(outcome.impulse, outcome.impulse) >
              braking_factor * impulse_scale_squared(rules_.physics(), epoch_) &&
          course_->brake(epoch_, key->time)) {
        a = before[0];
        b = before[1];
        now_ = key->time;
        ++brakes;
        return;
      }
      if (!(norm(outcome.impulse) <= most_impulse)) throw TooLong();
      if (course_) course_->tally.add(rules_, *key, before[0].motion, outcome);
      a.depth = b.depth = key->depth;
      now_ = key->time;
      ++(key->second < wall_partner    ? counts.impacts
         : key->second == kick_partner ? counts.kicks
                                       : counts.wall_impacts);
    }
    now_ = end;
  }

  std::optional<EventKey> earliest(double end) const {
    std::optional<EventKey> best;
    double horizon = end;
    const auto consider = [&](EventKey key, const Entry& a, const Entry& b) {
      if (key.time >= end) return;
      for (const Entry* entry : {&a, &b}) {
        if (!entry->depth || entry->motion.birth != key.time) continue;
        key.depth = std::max(key.depth, *entry->depth + 1);
      }
      if (best && *best < key) return;
      best = key;
      horizon = std::nextafter(key.time, never);
    };
    const Box& box = rules_.box();
    const auto each_pair_of_pieces = [&](const HeldState& a, const HeldState& b, auto&& each) {
      for_each_image(
          a, b, horizon,
          [&](const HeldState& own, const HeldState& other, std::array<std::int32_t, 3> image) {
            for (std::uint32_t k = 0; k < pieces(a) * pieces(b); ++k)
              each(own, other, pack_ends(k % pieces(a), k / pieces(a)), image);
          });
    };
    for (std::uint32_t i = 0; i < entries_.size(); ++i) {
      const Entry& a = entries_[i];
      const std::uint32_t id = a.motion.id;
      consider({a.extras.next_kick, 0, id, kick_partner, 0, {}}, a, a);
      for (std::uint32_t face = 0; face < rules_.frame().faces().size(); ++face) {
        const Touch touch =
            any_wall_contact(whole(a), rules_.frame().faces(shape(a))[face], horizon);
        consider({touch.time, 0, id, wall_partner + face, touch.end, {}}, a, a);
      }
      for (const Entry& b : std::span(entries_).subspan(i + 1)) {
        each_pair_of_pieces(a, b, [&](const auto& own, const auto& other, auto ends, auto image) {
          const double time = contact(own, other, ends, image_shift(box, image), horizon);
          consider({time, 0, id, b.motion.id, ends, image}, a, b);
        });
      }
      for (const HeldState& fixed : rules_.scenery().bodies) {
        each_pair_of_pieces(a, fixed, [&](const auto&, const auto&, auto ends, auto image) {
          const double time = fixed_contact(a, fixed, ends, image_shift(box, image), horizon);
          consider({time, 0, id, fixed_partner + places_[fixed.motion.id], ends, image}, a, a);
        });
      }
    }
    return best;
  }

  static double contact_of(const auto& pair, auto contacts, Vec3 gravity = {}) {
    std::array<double, most_searches> times{};
    contacts({&pair, 1}, times.data(), gravity);
    return times[0];
  }

  double fixed_contact(const HeldState& a, const HeldState& fixed, std::uint32_t ends, Vec3 shift,
                       double horizon) const {
    const Vec3 gravity = gravity_on(shape(a), rules_.box());
    if (meets_as_rods(shape(a), shape(fixed), rules_.box()))
      return contact_of(RodPair(whole(a), whole(fixed), shift, horizon, 0), rod_contacts, gravity);
    if (!is_still_spheres(shape(fixed), fixed))
      return held_contact(whole(a), whole(fixed), ends, shift, gravity, horizon);
    const Vec3 centre = still_centre(shape(fixed), fixed, second_end(ends)) + shift;
    const double radius = shape(fixed).radius_of(second_end(ends));
    return meets_by_ends(shape(a), radius, rules_.box())
               ? contact_of(still_end_pair(whole(a), first_end(ends), centre, radius, horizon, 0),
                            end_contacts, gravity)
               : still_sphere_contact(whole(a), first_end(ends), centre, radius, gravity, horizon);
  }

  double contact(const HeldState& a, const HeldState& b, std::uint32_t ends, Vec3 shift,
                 double horizon) const {
    if (const Box& box = rules_.box(); box.has_gravity() && shape(a).held != shape(b).held) {
      return shape(b).held ? held_contact(whole(a), whole(b), ends, shift, box.gravity, horizon)
                           : held_contact(whole(b), whole(a), swapped_ends(ends), -shift,
                                          box.gravity, horizon);
    }
    if (meet_as_pieces(shape(a), shape(b)))
      return piece_contact(whole(a), whole(b), ends, shift, horizon);
    if (!shape(a).turns && !shape(b).turns) {
      return sphere_contact(shape(a), a.flight(), shape(b), b.flight(), shift);
    }
    return contact_of(
        EndPair::of_sites(shape(a), a.flight(), shape(b), b.flight(), ends, shift, horizon, 0),
        end_contacts);
  }

  /// The first and last image of b that comes near a along one axis, between now and `horizon`.
  std::array<int, 2> images_along(std::size_t k, const HeldState& a, const HeldState& b,
                                  double horizon) const {
    if (!rules_.box().periodic[k]) return {0, 0};
    const double fall = shape(a).held != shape(b).held ? std::abs(rules_.box().gravity[k]) : 0;
    const double reach =
        1.01 * (shape(a).reach + shape(b).reach) + fall * (horizon - now_) * (horizon - now_) / 8;
    const auto place = [&](const HeldState& body, double time) {
      return body.motion.at(time)[k] - (shape(body).held ? rules_.frame().fallen(time)[k] : 0);
    };
    const auto boxes = [&](double time, double beyond) {
      return (place(a, time) - place(b, time) + beyond) / rules_.frame().size_at(time)[k];
    };
    return {static_cast<int>(std::ceil(std::min(boxes(now_, -reach), boxes(horizon, -reach)))),
            static_cast<int>(std::floor(std::max(boxes(now_, reach), boxes(horizon, reach))))};
  }

  /// Calls `each(a, b, image)` for those of all axes. Under shear, a or b is slid to match, and
  /// in a box that resizes b moves with its image.
  template <class Each>
  void for_each_image(const HeldState& a, const HeldState& b, double horizon, Each&& each) const {
    const std::array ys = images_along(1, a, b, horizon);
    for (int y = ys[0]; y <= ys[1]; ++y) {
      std::optional<HeldState> slid;
      if (y != 0 && rules_.frame().sheared()) {
        slid = y > 0 ? b : a;
        slid->motion = rules_.frame().slid(slid->motion, std::abs(y));
      }
      const HeldState& own = slid && y < 0 ? *slid : a;
      const HeldState& other = slid && y > 0 ? *slid : b;
      const std::array xs = images_along(0, own, other, horizon);
      if (xs[0] > xs[1]) continue;
      const std::array zs = images_along(2, own, other, horizon);
      for (int x = xs[0]; x <= xs[1]; ++x) {
        for (int z = zs[0]; z <= zs[1]; ++z) {
          if (!rules_.frame().image_recedes({x, y, z})) {
            each(own, other, {x, y, z});
            continue;
          }
          HeldState moved = other;
          moved.motion = rules_.frame().receded(other.motion, {x, y, z});
          each(own, moved, {x, y, z});
        }
      }
    }
  }

  EventRules rules_;
  std::vector<Entry> entries_;         ///< of the bodies that move
  std::vector<std::uint32_t> places_;  ///< by id
  Epoch epoch_;
  std::optional<BoxCourse> course_;
  double now_ = 0;
};

}  // namespace rotorgas::testing
