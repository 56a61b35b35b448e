// From a flight to its contacts: the spatial hash lists candidates, the float filters thin them
// out, and the exact functions decide. Only those last affect the result.

#include <algorithm>
#include <cmath>

#include "collision/contact.hpp"
#include "engine/solver.hpp"

namespace rotorgas {

double Solver::horizon_of(const Leg& leg) const {
  // A contact at the very time that the leg ends may still come first, by the rest of its key.
  return leg.end == none ? frame_.end : std::nextafter(history_[leg.end].key.time, never);
}

void Solver::search_anew(std::uint32_t body, std::uint32_t skip) {
  const Leg leg = history_.last_leg(body);
  const Form& form = dynamics_.form(leg.motion->species);
  const Proxy proxy = frame_.proxy(form, *leg.motion, body);
  broadphase_.proxies[broadphase_.homes[body].slot] = proxy;
  Proxy* ends = broadphase_.follows_ends() ? &broadphase_.ends[2 * body] : nullptr;
  if (ends != nullptr) frame_.end_proxies(form, leg.flight(), now_, body, ends);
  search({body, leg, form, now_, frame_.end}, proxy, ends, none, skip);
}

void Solver::search_leg(std::uint32_t body, const Leg& leg, double from) {
  const Form& form = dynamics_.form(leg.motion->species);
  std::array<Proxy, 2> ends;
  if (broadphase_.follows_ends()) frame_.end_proxies(form, leg.flight(), from, body, ends.data());
  search({body, leg, form, from, horizon_of(leg)}, frame_.proxy(form, *leg.motion, body),
         broadphase_.follows_ends() ? ends.data() : nullptr, none, none);
}

void Solver::search(const Seeker& seeker, const Proxy& proxy, const Proxy* ends,
                    std::uint32_t limit, std::uint32_t skip) {
  if (surrounded_) test_surroundings(seeker);
  if (!list_candidates(seeker, proxy, limit)) {
    put_off.push_back(seeker.body);
    return;
  }
  ++effort.searches;
  effort.candidates += static_cast<std::int64_t>(slots_.size());

  const Sweep sweep = frame_.sweep(seeker.from, seeker.horizon);
  slots_.pad(broadphase_.homes[seeker.body].slot);
  found_.clear();
  found_.reserve(slots_.size());
  std::uint32_t* found = found_.data();
  std::size_t count =
      filter_proxies(broadphase_.proxies.data(), slots_.data(), slots_.size(), proxy, sweep, found);
  if (sees_the_past_) {
    for (std::uint32_t& owner : std::span(found, count)) {
      if ((owner & Broadphase::outdated) == 0) continue;
      owner &= ~Broadphase::outdated;
      envelop(owner);
    }
  }
  if (ends != nullptr) {
    found_.resize(count);
    found_.pad(seeker.body);
    count = filter_proxy_pairs(broadphase_.ends.data(), found, count, ends, sweep, found);
  }
  for (const std::uint32_t other : std::span(found, count)) {
    if (other != skip) test_body(seeker, other);
  }
}

bool Solver::list_candidates(const Seeker& seeker, const Proxy& proxy, std::uint32_t limit) {
  slots_.clear();
  const Home& home = broadphase_.homes[seeker.body];
  const Cell slice = frame_.grid.slice_of(home.centre);
  const auto slices =
      broadphase_.resident_slices(proxy, home, slice[2], frame_.moment(seeker.from));
  if (!slices) return list_for_guest(seeker);
  // Around a tile of the first colour, nothing is visible yet and nobody writes.
  if (sees_the_past_ && !interior_.holds(slice)) return false;
  broadphase_.list_residents(slice, *slices, limit, slots_);
  bool owned = true;
  broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
    owned &= tile_.alone || owns(guest);
    slots_.push(broadphase_.homes[guest].slot);
  });
  return owned;
}

bool Solver::list_for_guest(const Seeker& seeker) {
  ++effort.guests;
  const Span span = broadphase_.guest_span(seeker.form, *seeker.leg.motion, seeker.from);
  if (!tile_.region.holds(span)) return false;
  if (!broadphase_.sign(seeker.body, span)) trouble = {Trouble::Kind::guest_lists_full, now_};

  // Other guests need listing only if they live outside the span, and only once.
  Region listed = Region::whole(frame_.grid);
  listed.span = span;
  bool owned = true;
  broadphase_.for_each_cell(span, [&](Cell slice) {
    broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
      const Cell home = broadphase_.home_slice(guest);
      if (listed.holds(home)) return;
      owned &= tile_.region.holds(home);
      slots_.push(broadphase_.homes[guest].slot);
    });
  });
  std::sort(slots_.data(), slots_.data() + slots_.size());
  slots_.resize(std::unique(slots_.data(), slots_.data() + slots_.size()) - slots_.data());
  for_each_run(frame_.grid, broadphase_.starts(), span,
               [&](std::uint32_t begin, std::uint32_t end) { slots_.append(begin, end); });
  return owned;
}

void Solver::test_body(const Seeker& seeker, std::uint32_t other) {
  Leg leg = history_.last_leg(other);
  if (!sees_the_past_) return test_legs(seeker, other, leg, seeker.horizon);
  for (;; leg = history_.leg_before(other, leg)) {
    if (leg.motion->birth < seeker.horizon) {
      test_legs(seeker, other, leg, std::min(seeker.horizon, horizon_of(leg)));
    }
    if (leg.start == none || leg.start == seeker.leg.start || leg.motion->birth < seeker.from)
      break;
  }
}

void Solver::test_legs(const Seeker& seeker, std::uint32_t other, const Leg& leg, double horizon) {
  const bool seeker_first = seeker.leg.motion->id < leg.motion->id;
  const Leg& a = seeker_first ? seeker.leg : leg;
  const Leg& b = seeker_first ? leg : seeker.leg;
  const Form& form_a = dynamics_.form(a.motion->species);
  const Form& form_b = dynamics_.form(b.motion->species);
  const Box& box = dynamics_.box();
  const auto test_image = [&](Vec3 boxes) {
    ++effort.exact_tests;
    const Vec3 shift{boxes.x * box.size.x, boxes.y * box.size.y, boxes.z * box.size.z};
    const Touch touch = pair_contact(form_a, a.flight(), form_b, b.flight(), shift, horizon);
    if (touch.time == never || touch.time < seeker.from) return;
    const std::array image{static_cast<std::int32_t>(boxes.x), static_cast<std::int32_t>(boxes.y),
                           static_cast<std::int32_t>(boxes.z)};
    offer({touch.time, 0, a.motion->id, b.motion->id, touch.ends, image},
          {seeker_first ? seeker.body : other, seeker_first ? other : seeker.body}, {&a, &b});
  };

  // The images in reach, in boxes: nearly always just the nearest.
  const double half = (horizon - seeker.from) / 2;
  const Vec3 apart = a.motion->at(seeker.from + half) - b.motion->at(seeker.from + half);
  const Vec3 closing = a.motion->velocity - b.motion->velocity;
  const double contact = (form_a.reach + form_b.reach) * (1 + 0x1p-14);
  Vec3 centre;
  Vec3 reach;
  for (std::size_t k = 0; k < 3; ++k) {
    centre[k] = apart[k] * inverse_period_[k];
    reach[k] = (contact + std::abs(closing[k]) * half) * inverse_period_[k];
  }
  using elementary::nearest_integer;
  if (std::max(reach.x, std::max(reach.y, reach.z)) < 0.5) [[likely]] {
    return test_image(
        {nearest_integer(centre.x), nearest_integer(centre.y), nearest_integer(centre.z)});
  }
  const auto lowest = [&](std::size_t k) {
    return static_cast<int>(std::ceil(centre[k] - reach[k]));
  };
  for (int x = lowest(0); x <= centre.x + reach.x; ++x) {
    for (int y = lowest(1); y <= centre.y + reach.y; ++y) {
      for (int z = lowest(2); z <= centre.z + reach.z; ++z) test_image({1.0 * x, 1.0 * y, 1.0 * z});
    }
  }
}

void Solver::test_surroundings(const Seeker& seeker) {
  const Motion& motion = *seeker.leg.motion;
  const auto offer_alone = [&](double time, std::uint32_t partner, std::uint32_t end) {
    if (time < seeker.from || time >= seeker.horizon) return;
    offer({time, 0, motion.id, partner, end, {}}, {seeker.body, none}, {&seeker.leg, nullptr});
  };
  const Box& box = dynamics_.box();
  const Vec3 first = motion.at(seeker.from);
  const Vec3 last = motion.at(seeker.horizon);
  const double reach = seeker.form.reach * (1 + 0x1p-14);
  const auto test_wall = [&](std::uint32_t face) {
    const Touch touch = wall_contact(seeker.form, seeker.leg.flight(), box, face, seeker.horizon);
    offer_alone(touch.time, wall_partner + face, touch.ends);
  };
#pragma GCC unroll 3
  for (std::uint32_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) continue;
    if (std::min(first[k], last[k]) < reach) test_wall(2 * k);
    if (std::max(first[k], last[k]) > box.size[k] - reach) test_wall(2 * k + 1);
  }
  if (dynamics_.physics().thermostat) {
    offer_alone(history_.memo_of(seeker.body, seeker.leg).next_kick, kick_partner, 0);
  }
}

void Solver::offer(EventKey key, std::array<std::uint32_t, 2> bodies,
                   std::array<const Leg*, 2> legs) {
  std::array<std::uint32_t, 2> starts{none, none};
  for (std::size_t side = 0; side < 2 && legs[side] != nullptr; ++side) {
    starts[side] = legs[side]->start;
    if (legs[side]->motion->birth == key.time && starts[side] != none) [[unlikely]] {
      key.depth = std::max(key.depth, history_[starts[side]].key.depth + 1);
    }
  }
  queue_.push({key, bodies, starts, none});
}

}  // namespace rotorgas
