// Fast flights. One that crosses many cells in a window would search a vast stretch of space, of
// which it sees little before its next impact. So it searches one short leg at a time, and a marker
// in the queue starts the next. Meanwhile its proxy is a sphere at rest that holds the leg.
//
// That proxy says nothing of the past. So a leg starts only when no search is waiting, and only in
// a solver that owns all of space. Tiles defer their fast bodies.

#include <algorithm>
#include <cmath>

#include "engine/schedule/solver.hpp"

namespace rotorgas {

void Solver::queue_leg(std::uint32_t body, const FlightSegment& segment, double time) {
  if (!tile_.alone) return deferred.push_back(body);
  has_legs_ = true;
  queue_.push([&](Contact& marker) {
    marker.key = {time, history_.depth_after(segment, time), 0, 0, 0, {}};
    marker.body = {body, none};
    marker.start = {segment.start, none};
  });
}

void Solver::search_leg(std::uint32_t body) {
  const FlightSegment segment = history_.last_segment(body);
  const BodyShape& shape = rules_.shape(segment.motion->species);
  const Track path = frame_.track(*segment.motion, shape.reach);
  const double speed = norm(path.velocity);
  const double next =
      std::max(now_ + broadphase_.leg_length() / speed, std::nextafter(now_, never));
  if (next < frame_.end) queue_leg(body, segment, next);

  const double until = std::min(next, frame_.end);
  const double half = (until - now_) / 2;
  const Vec3 middle = path.place + path.velocity * (now_ + half - frame_.middle);
  const ProxyHalves proxy = frame_.proxy({middle, {}, path.radius + speed * half}, body);
  Probe probe{.swept_radius = proxy.radius(),
              .from = frame_.moment(now_),
              .until = frame_.moment(until),
              .entry = broadphase_.homes[body].slot,
              .skip = body,
              .skipped_ends = 0b1111};
  proxy.store(probe.body);
  probe.ends.fill(probe.body);
  broadphase_.publish(probe);
  if (batch_size_ == queries_.size()) search();
  queries_[batch_size_] = {body, false, segment, &shape, now_, until};
  probes_[batch_size_++] = probe;
}

}  // namespace rotorgas
