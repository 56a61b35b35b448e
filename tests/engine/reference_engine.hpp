#pragma once

// The definition of the right answer: test all pairs and all images in reach, apply the earliest
// event, and repeat. No grid, no window, no thread.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "collision/contact.hpp"
#include "collision/epoch.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas::testing {

class ReferenceEngine {
 public:
  ReferenceEngine(const Physics& physics, const std::vector<Body>& bodies)
      : dynamics_(physics), entries_(bodies.size()) {
    for (const Body& body : bodies) dynamics_.start(body, entries_[body.id].state());
    begin_epoch(0);
  }

  void advance_to(double time) {
    while (time - epoch_.origin > epoch_.length) {
      run_until(epoch_.length);
      for (Entry& entry : entries_) carry_over(dynamics_, epoch_, entry.state());
      begin_epoch(epoch_.origin + epoch_.length);
    }
    run_until(time - epoch_.origin);
  }

  std::vector<Body> bodies() {
    std::vector<Body> all;
    all.reserve(entries_.size());
    for (Entry& entry : entries_) {
      all.push_back(evaluate(form(entry), dynamics_.box(), entry.state(), now_));
    }
    return all;
  }

  EventCounts counts;

 private:
  struct Entry {
    Motion motion;
    Rotation rotation;
    Memo memo;
    Image image;
    std::optional<std::uint32_t> depth;  ///< of the event that began the flight

    BodyState state() { return {motion, rotation, memo, image}; }
    Flight flight() const { return {motion, rotation}; }
  };

  const Form& form(const Entry& entry) const { return dynamics_.form(entry.motion.species); }

  void begin_epoch(double origin) {
    EpochSurvey survey;
    for (Entry& entry : entries_) {
      survey.add(dynamics_, entry.flight());
      entry.depth.reset();
    }
    epoch_ = survey.epoch(dynamics_, origin);
    now_ = 0;
  }

  void run_until(double end) {
    while (const std::optional<EventKey> key = earliest(end)) {
      Entry& a = entries_[key->first];
      Entry& b = key->has_two_bodies() ? entries_[key->second] : a;
      const BodyState second = b.state();
      dynamics_.apply(*key, a.state(), &a == &b ? nullptr : &second, epoch_.contact_duration);
      a.depth = b.depth = key->depth;
      now_ = key->time;
      ++(&a != &b                      ? counts.impacts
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
    const Box& box = dynamics_.box();
    for (std::uint32_t i = 0; i < entries_.size(); ++i) {
      const Entry& a = entries_[i];
      consider({a.memo.next_kick, 0, i, kick_partner, 0, {}}, a, a);
      for (std::uint32_t face = 0; face < 6; ++face) {
        if (box.periodic[face / 2]) continue;
        const Touch touch = wall_contact(form(a), a.flight(), box, face, horizon);
        consider({touch.time, 0, i, wall_partner + face, touch.end, {}}, a, a);
      }
      for (std::uint32_t j = i + 1; j < entries_.size(); ++j) {
        const Entry& b = entries_[j];
        for_each_image(a, b, horizon, [&](std::array<std::int32_t, 3> image) {
          for (const std::uint32_t ends : {0, 1, 2, 3}) {
            consider({contact(a, b, ends, image_shift(box, image), horizon), 0, i, j, ends, image},
                     a, b);
          }
        });
      }
    }
    return best;
  }

  double contact(const Entry& a, const Entry& b, std::uint32_t ends, Vec3 shift,
                 double horizon) const {
    if ((ends % 2 == 1 && !form(a).rotor) || (ends / 2 == 1 && !form(b).rotor)) return never;
    if (!form(a).rotor && !form(b).rotor) {
      return sphere_contact(form(a), a.flight(), form(b), b.flight(), shift);
    }
    const EndPair pair(form(a), a.flight(), form(b), b.flight(), ends, shift, horizon, 0);
    std::array<double, 4> times{};
    end_contacts({&pair, 1}, times.data());
    return times[0];
  }

  /// Every image of b that comes near a along each axis, between now and `horizon`.
  template <class Each>
  void for_each_image(const Entry& a, const Entry& b, double horizon, Each&& each) const {
    const Vec3 first = a.motion.at(now_) - b.motion.at(now_);
    const Vec3 last = a.motion.at(horizon) - b.motion.at(horizon);
    const double reach = 1.01 * (form(a).reach + form(b).reach);
    std::array<std::int32_t, 3> low{};
    std::array<std::int32_t, 3> high{};
    for (std::size_t k = 0; k < 3; ++k) {
      if (!dynamics_.box().periodic[k]) continue;
      const double size = dynamics_.box().size[k];
      low[k] = static_cast<int>(std::ceil((std::min(first[k], last[k]) - reach) / size));
      high[k] = static_cast<int>(std::floor((std::max(first[k], last[k]) + reach) / size));
      if (low[k] > high[k]) return;
    }
    for (int x = low[0]; x <= high[0]; ++x) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int z = low[2]; z <= high[2]; ++z) each({x, y, z});
      }
    }
  }

  Dynamics dynamics_;
  std::vector<Entry> entries_;
  Epoch epoch_;
  double now_ = 0;
};

}  // namespace rotorgas::testing
