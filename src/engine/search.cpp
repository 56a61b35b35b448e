// From flights to the bodies that they may touch: the spatial hash lists candidates, and the float
// filters thin them out. Flights go through each stage as a batch, so that the processor can
// overlap their chains of loads and is seldom stopped by a branch.

#include <algorithm>

#include "engine/solver.hpp"

namespace rotorgas {

[[gnu::always_inline]] inline Probe& Solver::enlist(std::uint32_t body, Leg leg, double from,
                                                    const Proxy* hidden) {
  if (batch_size_ == seekers_.size()) search();
  const Form& form = dynamics_.form(leg.motion->species);
  Seeker& seeker = seekers_[batch_size_];
  seeker.body = body;
  seeker.first = hidden != nullptr;
  seeker.only_lower = false;
  seeker.leg = leg;
  seeker.form = &form;
  seeker.from = from;
  seeker.horizon = horizon_of(leg);
  Probe& probe = probes_[batch_size_++];
  (hidden != nullptr ? ProxyHalves::load(*hidden).toggled() : frame_.proxy(form, *leg.motion, body))
      .store(probe.body);
  probe.from = frame_.moment(from);
  probe.until = leg.end == none ? 0.5F : frame_.moment(seeker.horizon);
  probe.entry = broadphase_.homes[body].slot;
  probe.skip = body;
  probe.skipped_ends = 0b1111;
  if (broadphase_.follows_ends()) frame_.follow_ends(form, leg.flight(), from, probe);
  if (!tile_.alone) fastest_ = std::max(fastest_, dot(leg.motion->velocity, leg.motion->velocity));
  return probe;
}

void Solver::enlist_first(std::uint32_t slot, bool only_lower) {
  const Proxy& hidden = broadphase_.proxies[slot];
  const std::uint32_t body = hidden.owner;
  history_.latest[body] = none;
  broadphase_.publish(enlist(body, history_.last_leg(body), now_, &hidden));
  seekers_[batch_size_ - 1].only_lower = only_lower;
}

Probe& Solver::enlist_new(std::uint32_t body) {
  const Leg leg = history_.last_leg(body);
  Probe& probe = enlist(body, leg, now_, nullptr);

  // Flights still waiting for their search go back to `floor_`, so the proxies must hold the body
  // since then. That is a moment, in which it cannot have been far from its new line.
  const Leg old = history_.leg_before(body, leg);
  const Vec3 kick = leg.motion->velocity - old.motion->velocity;
  double speed = std::abs(kick.x) + std::abs(kick.y) + std::abs(kick.z);
  if (broadphase_.follows_ends()) {
    speed += dynamics_.form(leg.motion->species).longest_arm *
             (leg.rotation->angular_rate() + old.rotation->angular_rate());
  }
  const std::optional<float> widening = frame_.widening(speed * (now_ - floor_));
  if (widening && old.motion->birth <= floor_) [[likely]] {
    broadphase_.publish(probe, *widening);
  } else {
    envelop(body);
  }
  return probe;
}

void Solver::enlist_again(std::uint32_t body, const Leg& leg) {
  enlist(body, leg, std::max(leg.motion->birth, now_), nullptr);
}

void Solver::search() {
  if (batch_size_ == 0) return;
  std::array<Cell, batch_limit> homes;
  std::array<Surroundings, batch_limit> nearby;
  for (std::size_t k = 0; k < batch_size_; ++k) {
    const Home& home = broadphase_.homes[seekers_[k].body];
    homes[k] = frame_.grid.slice_of(home.centre);
    nearby[k] = broadphase_.surroundings(probes_[k], home, homes[k][2]);
    broadphase_.fetch_guests(homes[k]);
  }
  slots_.clear();
  for (std::size_t k = 0; k < batch_size_; ++k) {
    const Seeker& seeker = seekers_[k];
    slots_.reserve(0);
    if (!list_candidates(seeker, probes_[k].entry, homes[k], nearby[k])) [[unlikely]] {
      slots_.set_end(slots_.begin());
      put_off.push_back(seeker.body);
    }
    slots_.close(static_cast<std::uint8_t>(k), probes_[k].entry);
  }
  effort.searches += static_cast<std::int64_t>(batch_size_);
  effort.candidates += static_cast<std::int64_t>(slots_.size());

  const std::size_t room = slots_.size() + 2 * block_size;
  if (owners_.size() < room) {
    owners_.resize(2 * room);
    notes_.resize(2 * room);
  }
  const Filter filter{probes_.data(), {frame_.step[0], frame_.step[1], frame_.step[2]}};
  const Meetings met{owners_.data(), notes_.data()};
  std::size_t count = 0;
  if (broadphase_.follows_ends()) {
    sifted_.reserve(room);
    Blocks sifted = sifted_.blocks();
    sifted.count = sift_bodies(filter, broadphase_.proxies.data(), slots_.blocks(), sifted);
    count = meet_ends(filter, broadphase_.ends.data(), sifted, met);
  } else {
    count = meet_bodies(filter, broadphase_.proxies.data(), slots_.blocks(), met);
  }
  if (sees_the_past_) renew({met.owners, count});
  test(met, count);
  batch_size_ = 0;
}

void Solver::renew(std::span<std::uint32_t> owners) {
  for (std::uint32_t& owner : owners) {
    if ((owner & Broadphase::outdated) == 0) continue;
    owner &= ~Broadphase::outdated;
    envelop(owner);
  }
}

inline bool Solver::list_candidates(const Seeker& seeker, std::uint32_t slot, const Cell& slice,
                                    const Surroundings& near) {
  if (near.slices.count == 0) [[unlikely]]
    return list_for_guest(seeker);
  // Around a tile of the first colour, nothing is visible yet and nobody writes.
  if (sees_the_past_ && !interior_.holds(slice)) return false;
  broadphase_.list_residents(slice, near, seeker.only_lower ? slot : none, slots_);
  bool owned = true;
  broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
    owned &= tile_.alone || owns(guest);
    slots_.push(broadphase_.homes[guest].slot);
  });
  return owned;
}

bool Solver::list_for_guest(const Seeker& seeker) {
  ++effort.guests;
  const Span span = broadphase_.guest_span(*seeker.form, *seeker.leg.motion, seeker.from);
  if (!tile_.region.holds(span)) return false;
  if (!broadphase_.sign(seeker.body, span)) trouble = {Trouble::Kind::guest_lists_full, now_};

  // Other guests need listing only if they live outside the span, and only once.
  Region listed = Region::whole(frame_.grid);
  listed.span = span;
  bool owned = true;
  broadphase_.for_each_cell(span, [&](Cell slice) {
    broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
      if (guest == seeker.body) return;
      const Cell home = broadphase_.home_slice(guest);
      if (listed.holds(home)) return;
      owned &= tile_.region.holds(home);
      slots_.push(broadphase_.homes[guest].slot);
    });
  });
  std::sort(slots_.begin(), slots_.end());
  slots_.set_end(std::unique(slots_.begin(), slots_.end()));
  for_each_run(frame_.grid, broadphase_.starts(), span,
               [&](std::uint32_t begin, std::uint32_t end) { slots_.append(begin, end); });
  return owned;
}

}  // namespace rotorgas
