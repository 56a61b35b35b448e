// From the bodies that a flight may touch to its contacts. Only these exact tests decide anything.

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/solver.hpp"

namespace rotorgas {

void Solver::test(const Meetings& met, std::size_t count) {
  end_pairs_.clear();
  pending_.clear();
  for (std::size_t k = 0; k < count; ++k) {
    prefetch(&population_.motions[met.owners[k]]);
    const std::uint32_t event = history_.latest[met.owners[k]];
    if (!sees_the_past_ || !seekers_[0].first || event == none) continue;
    history_.fetch(event);
  }
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t number = met.notes[k] / 16;
    const Seeker& seeker = seekers_[number];
    const std::uint32_t other = met.owners[k];
    const std::uint32_t ends = met.notes[k] % 16;
    const Leg last = history_.last_leg(other);
    // Of two bodies that are shown in one batch, the later finds the earlier.
    if (seeker.first && sees_the_past_ &&
        broadphase_.homes[other].slot - probes_[number].entry < batch_size_ - number)
      continue;
    if (reaches_back(seeker, last)) {
      test_chain(seeker, other, ends);
    } else {
      test_legs(seeker, other, last, ends, seeker.horizon);
    }
  }
  if (!end_pairs_.empty()) test_end_pairs();
  if (!surrounded_) return;
  for (std::size_t k = 0; k < batch_size_; ++k) test_walls_and_bath(seekers_[k]);
}

inline bool Solver::reaches_back(const Seeker& seeker, const Leg& leg) {
  const int born_in_search = leg.motion->birth >= seeker.from;
  return (born_in_search & (leg.start != none) & (leg.start != seeker.leg.start)) != 0;
}

void Solver::test_chain(const Seeker& seeker, std::uint32_t other, std::uint32_t ends) {
  for (Leg leg = history_.last_leg(other);; leg = history_.leg_before(other, leg)) {
    if (leg.motion->birth < seeker.horizon) {
      test_legs(seeker, other, leg, ends, std::min(seeker.horizon, horizon_of(leg)));
    }
    if (!reaches_back(seeker, leg)) break;
  }
}

[[gnu::always_inline]] inline void Solver::test_legs(const Seeker& seeker, std::uint32_t other,
                                                     const Leg& leg, std::uint32_t ends,
                                                     double horizon) {
  // The images in reach, in boxes: nearly always just the nearest.
  const Motion& own = *seeker.leg.motion;
  const double half = (horizon - seeker.from) / 2;
  const Vec3 apart = own.at(seeker.from + half) - leg.motion->at(seeker.from + half);
  const Vec3 closing = own.velocity - leg.motion->velocity;
  const double contact = (seeker.form->reach + dynamics_.form(leg.motion->species).reach) * 1.001;
  Vec3 centre;
  Vec3 reach;
  for (std::size_t k = 0; k < 3; ++k) {
    centre[k] = apart[k] * inverse_period_[k];
    reach[k] = (contact + std::abs(closing[k]) * half) * inverse_period_[k];
  }
  using elementary::nearest_integer;
  if (std::max(reach.x, std::max(reach.y, reach.z)) < 0.5) [[likely]] {
    const Vec3 boxes{nearest_integer(centre.x), nearest_integer(centre.y),
                     nearest_integer(centre.z)};
    return test_image(seeker, other, leg, ends, horizon, boxes);
  }
  test_images(seeker, other, leg, ends, horizon, centre - reach, centre + reach);
}

void Solver::test_images(const Seeker& seeker, std::uint32_t other, const Leg& leg,
                         std::uint32_t ends, double horizon, Vec3 lowest, Vec3 highest) {
  const auto first = [&](std::size_t k) { return static_cast<int>(std::ceil(lowest[k])); };
  for (int x = first(0); x <= highest.x; ++x) {
    for (int y = first(1); y <= highest.y; ++y) {
      for (int z = first(2); z <= highest.z; ++z) {
        test_image(seeker, other, leg, ends, horizon, {1.0 * x, 1.0 * y, 1.0 * z});
      }
    }
  }
}

[[gnu::always_inline]] inline void Solver::test_image(const Seeker& seeker, std::uint32_t other,
                                                      const Leg& leg, std::uint32_t ends,
                                                      double horizon, Vec3 boxes) {
  ++effort.exact_tests;
  const Form& form = dynamics_.form(leg.motion->species);
  const Vec3 size = dynamics_.box().size;
  const Vec3 shift{boxes.x * size.x, boxes.y * size.y, boxes.z * size.z};
  if (!seeker.form->rotor && !form.rotor) {
    const double time =
        sphere_contact(*seeker.form, seeker.leg.flight(), form, leg.flight(), shift);
    if (time < horizon) offer_pair(time, seeker, {other, leg, boxes}, 0);
    return;
  }
  ends &= (seeker.form->rotor ? 0b1111U : 0b0101U) & (form.rotor ? 0b1111U : 0b0011U);
  for (; ends != 0; ends &= ends - 1) {
    end_pairs_.emplace_back(*seeker.form, seeker.leg.flight(), form, leg.flight(),
                            std::countr_zero(ends), shift, horizon, pending_.size());
  }
  pending_.push_back({&seeker, {other, leg, boxes}});
}

void Solver::test_end_pairs() {
  if (times_.size() < end_pairs_.size() + 4) times_.resize(2 * end_pairs_.size() + 4);
  end_contacts(end_pairs_, times_.data());
  for (std::size_t k = 0; k < end_pairs_.size(); ++k) {
    if (times_[k] == never) continue;
    const auto& [seeker, partner] = pending_[end_pairs_[k].group];
    offer_pair(times_[k], *seeker, partner, end_pairs_[k].ends);
  }
}

void Solver::test_walls_and_bath(const Seeker& seeker) {
  const Motion& motion = *seeker.leg.motion;
  const auto offer = [&](double time, std::uint32_t partner, std::uint32_t end) {
    if (time < seeker.from || time >= seeker.horizon) return;
    queue_.push([&](Contact& contact) {
      contact.key = {time, depth_after(seeker.leg, time), motion.id, partner, end, {}};
      contact.body = {seeker.body, none};
      contact.start = {seeker.leg.start, none};
    });
  };
  const Box& box = dynamics_.box();
  const Vec3 first = motion.at(seeker.from);
  const Vec3 last = motion.at(seeker.horizon);
  const double reach = seeker.form->reach * 1.001;
  const auto test_wall = [&](std::uint32_t face) {
    const Touch touch = wall_contact(*seeker.form, seeker.leg.flight(), box, face, seeker.horizon);
    offer(touch.time, wall_partner + face, touch.end);
  };
#pragma GCC unroll 3
  for (std::uint32_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) continue;
    if (std::min(first[k], last[k]) < reach) test_wall(2 * k);
    if (std::max(first[k], last[k]) > box.size[k] - reach) test_wall(2 * k + 1);
  }
  if (dynamics_.physics().thermostat) {
    offer(history_.memo_of(seeker.body, seeker.leg).next_kick, kick_partner, 0);
  }
}

inline std::uint32_t Solver::depth_after(const Leg& leg, double time) const {
  if (leg.motion->birth != time || leg.start == none) [[likely]]
    return 0;
  return history_[leg.start].key.depth + 1;
}

[[gnu::always_inline]] inline void Solver::offer_pair(double time, const Seeker& seeker,
                                                      const Partner& partner, std::uint32_t ends) {
  if (time < seeker.from) [[unlikely]]
    return;
  queue_.push([&](Contact& contact) {
    // Contact times come out the same with the two bodies exchanged, but a key has them by id.
    const std::uint32_t own_id = seeker.leg.motion->id;
    const std::uint32_t other_id = partner.leg.motion->id;
    const std::uint32_t side = other_id < own_id ? 1 : 0;
    const auto image = [sign = 1 - 2 * static_cast<std::int32_t>(side)](double boxes) {
      return sign * static_cast<std::int32_t>(boxes);
    };
    contact.key = {time,
                   std::max(depth_after(seeker.leg, time), depth_after(partner.leg, time)),
                   std::min(own_id, other_id),
                   std::max(own_id, other_id),
                   (ends % 2) << side | (ends / 2) << (1 - side),
                   {image(partner.boxes.x), image(partner.boxes.y), image(partner.boxes.z)}};
    contact.body[side] = seeker.body;
    contact.body[1 - side] = partner.body;
    contact.start[side] = seeker.leg.start;
    contact.start[1 - side] = partner.leg.start;
  });
}

}  // namespace rotorgas
