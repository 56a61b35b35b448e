// From flights to the bodies that they may touch: the spatial hash lists candidates, and the float
// filters thin them out. Flights go through each stage as a batch, so that the processor can
// overlap their chains of loads and is seldom stopped by a branch.

#include <algorithm>
#include <cassert>
#include <span>
#include <utility>

#include "engine/schedule/solver.hpp"

namespace rotorgas {

[[gnu::always_inline]] inline Probe& Solver::add_query(std::uint32_t body, FlightSegment segment,
                                                       double from, const Proxy* hidden) {
  assert(owns(body));
  if (batch_size_ == queries_.size()) search();
  const BodyShape& shape = rules_.shape(segment.motion->species);
  Query& query = queries_[batch_size_];
  query.body = body;
  query.first = hidden != nullptr;
  query.segment = segment;
  query.shape = &shape;
  query.from = from;
  query.horizon = history_.horizon_of(segment, frame_.end);
  Probe& probe = probes_[batch_size_++];
  (hidden != nullptr ? ProxyHalves::load(*hidden).toggled()
                     : frame_.proxy(shape, *segment.motion, body))
      .store(probe.body);
  probe.from = frame_.moment(from);
  probe.until = segment.end == none ? 0.5F : frame_.moment(query.horizon);
  probe.entry = broadphase_.homes[body].slot;
  probe.skip = body;
  probe.skipped_ends = 0b1111;
  if (broadphase_.follows_ends()) {
    unfollowed_[unfollowed_count_++] = {&shape, segment.motion, segment.rotation, from, &probe};
  }
  if (!tile_.alone) fastest_ = std::max(fastest_, frame_.squared_speed(*segment.motion));
  return probe;
}

inline void Solver::publish_last(float widening) {
  if (!broadphase_.follows_ends()) return broadphase_.publish(probes_[batch_size_ - 1], widening);
  unfollowed_[unfollowed_count_ - 1].widening = widening;
}

void Solver::follow_ends() {
  const std::span jobs(unfollowed_.data(), std::exchange(unfollowed_count_, 0));
  frame_.follow_ends(jobs);
  for (const EndsToFollow& job : jobs) {
    if (job.widening) broadphase_.publish(*job.probe, *job.widening);
  }
}

void Solver::add_first_query(std::uint32_t slot) {
  const Proxy& hidden = broadphase_.proxies[slot];
  const std::uint32_t body = hidden.owner;
  history_.latest[body] = none;
  if (broadphase_.is_fast(population_.motions[body])) [[unlikely]] {
    return queue_leg(body, history_.last_segment(body), now_);
  }
  add_query(body, history_.last_segment(body), now_, &hidden);
  publish_last(0);
}

Probe* Solver::add_new_query(std::uint32_t body) {
  const FlightSegment segment = history_.last_segment(body);
  if (broadphase_.is_fast(*segment.motion)) [[unlikely]] {
    if (!tile_.alone) bordering_.push_back(body);
    queue_leg(body, segment, now_);
    return nullptr;
  }
  Probe& probe = add_query(body, segment, now_, nullptr);

  // Waiting queries search from `floor_` on, so the body's proxies must also hold its old flight
  // from `floor_` to now. In that time the old and the new flight differ by at most the change of
  // speed times the lapse, so the new proxies are widened by as much.
  const FlightSegment old = history_.segment_before(body, segment);
  const Vec3 kick = segment.motion->velocity - old.motion->velocity;
  double speed = std::abs(kick.x) + std::abs(kick.y) + std::abs(kick.z);
  if (broadphase_.follows_ends()) {
    speed += rules_.shape(segment.motion->species).longest_arm *
             (segment.rotation->angular_rate() + old.rotation->angular_rate());
  }
  const std::optional<float> widening = frame_.widening(speed * (now_ - floor_));
  if (widening && old.motion->birth <= floor_) [[likely]] {
    publish_last(*widening);
  } else {
    envelop(body, floor_);
  }
  return &probe;
}

void Solver::add_repeat_query(std::uint32_t body, const FlightSegment& segment) {
  const double from = std::max(segment.motion->birth, now_);
  if (broadphase_.is_fast(*segment.motion)) return queue_leg(body, segment, from);
  add_query(body, segment, from, nullptr);
}

void Solver::check_effort() {
  const auto bodies = static_cast<std::int64_t>(population_.size);
  if (sees_the_past_ && stats.steps_back > 8 * (stats.searches + bodies) + 16384) {
    failure = {WindowFailure::Kind::tangled, now_};
  }
  if (context_.interruption.raised()) failure = {WindowFailure::Kind::interrupted, now_};
}

template <class List>
void Solver::list_batch(List& list) {
  std::array<Cell, batch_limit> homes;
  std::array<Surroundings, batch_limit> nearby;
  for (std::size_t k = 0; k < batch_size_; ++k) {
    const Home& home = broadphase_.homes[queries_[k].body];
    homes[k] = frame_.grid.slice_of(home.centre);
    nearby[k] = broadphase_.surroundings(probes_[k], home, homes[k][2]);
    broadphase_.fetch_guests(homes[k]);
  }
  list.clear();
  for (std::size_t k = 0; k < batch_size_; ++k) {
    if (!list_candidates(queries_[k], homes[k], nearby[k], list)) [[unlikely]] {
      list.drop();
      deferred.push_back(queries_[k].body);
    }
    list.close(static_cast<std::uint8_t>(k), probes_[k].entry);
  }
  stats.searches += static_cast<std::int64_t>(batch_size_);
  stats.candidates += static_cast<std::int64_t>(list.size());
  const std::size_t capacity = list.size() + 2 * block_size;
  if (owners_.size() < capacity) {
    owners_.resize(2 * capacity);
    end_masks_.resize(2 * capacity);
  }
}

void Solver::search() {
  if (batch_size_ == 0) return;
  if (++batches_ % 32 == 0) check_effort();
  if (unfollowed_count_ > 0) follow_ends();
  broadphase_.follows_ends() ? list_batch(runs_) : list_batch(slots_);
  const Filter filter = filter_for(probes_.data());
  const FilterHits hits{owners_.data(), end_masks_.data()};
  std::size_t count = 0;
  if (broadphase_.follows_ends()) {
    slots_.clear();
    slots_.reserve(runs_.size() + batch_size_ * block_size);
    SlotBlocks sifted = slots_.blocks();
    sifted.count = sift_bodies(filter, broadphase_.spheres(), runs_.runs(), sifted);
    count = meet_ends(filter, broadphase_.ends.data(), sifted, hits);
  } else {
    count = meet_bodies(filter, broadphase_.proxies.data(), slots_.blocks(), hits);
  }
  if (sees_the_past_) renew({hits.owners, count});
  test(hits, count);
  batch_size_ = 0;
}

void Solver::test(const FilterHits& hits, std::size_t count) {
  assert(std::all_of(hits.owners, hits.owners + count, [&](auto body) { return owns(body); }));
  if (rules_.has_compound) count = narrowphase_.sift_outlines(queries_.data(), hits, count);
  narrowphase_.test_pairs(queries_.data(), {probes_.data(), batch_size_}, hits, count,
                          sees_the_past_ && queries_[0].first);
  if (!narrowphase_.surrounded()) return;
  for (std::size_t k = 0; k < batch_size_; ++k) narrowphase_.test_walls_and_bath(queries_[k]);
}

void Solver::renew(std::span<std::uint32_t> owners) {
  for (std::uint32_t& owner : owners) {
    if ((owner & Broadphase::outdated) == 0) continue;
    owner &= ~Broadphase::outdated;
    envelop(owner);
  }
}

template <class List>
[[gnu::always_inline]] inline bool Solver::list_candidates(const Query& query, const Cell& slice,
                                                           const Surroundings& near, List& list) {
  if (near.slices.count == 0) [[unlikely]]
    return list_for_guest(query, list);
  // Around a tile of the first colour, nothing is visible yet and nobody writes.
  if (sees_the_past_ && !interior_.holds(slice)) return false;
  // There, a resident of a later column is hidden still, or will itself search.
  const bool earlier_only = query.first && !sees_the_past_ && broadphase_.follows_ends();
  broadphase_.list_residents(slice, near, earlier_only ? frame_.grid.slice_index(slice) : none,
                             list);
  bool owned = true;
  broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
    owned &= owns(guest);
    list.append(broadphase_.homes[guest].slot, broadphase_.homes[guest].slot + 1);
  });
  return owned;
}

template <class List>
bool Solver::list_for_guest(const Query& query, List& list) {
  ++stats.guests;
  const CellBox extent =
      broadphase_.guest_cells(*query.shape, *query.segment.motion, query.from, query.horizon);
  if (!tile_.region.holds(extent)) return false;
  if (!broadphase_.sign(query.body, extent))
    failure = {WindowFailure::Kind::guest_lists_full, now_};

  // Other guests need listing only if they live outside the extent, and only once.
  Region listed = Region::whole(frame_.grid);
  listed.extent = extent;
  bool owned = true;
  guest_slots_.clear();
  broadphase_.for_each_cell(extent, [&](Cell slice) {
    broadphase_.for_each_guest(slice, [&](std::uint32_t guest) {
      if (guest == query.body) return;
      const Cell home = broadphase_.home_slice(guest);
      if (listed.holds(home)) return;
      owned &= tile_.region.holds(home);
      guest_slots_.push_back(broadphase_.homes[guest].slot);
    });
  });
  std::ranges::sort(guest_slots_);
  guest_slots_.erase(std::unique(guest_slots_.begin(), guest_slots_.end()), guest_slots_.end());
  for (const std::uint32_t slot : guest_slots_) list.append(slot, slot + 1);
  for_each_run(frame_.grid, broadphase_.starts(), extent,
               [&](std::uint32_t begin, std::uint32_t end) { list.append(begin, end); });
  return owned;
}

}  // namespace rotorgas
