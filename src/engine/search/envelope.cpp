// One proxy for all the flights of a body in a window. A point of the body is drawn as a polygon
// with a corner at each event. The proxy flies from the first corner to the last, and is wider by
// the furthest that any corner, or the arc between two of them, strays from that line.

#include <algorithm>
#include <cmath>

#include "engine/search/envelope.hpp"

namespace rotorgas {

void Envelope::publish(std::uint32_t body, double since) {
  const FlightSegment last = history_.last_segment(body);
  const BodyShape& shape = rules_.shape(last.motion->species);
  const bool with_axis = broadphase_.follows_ends() && shape.turns;

  // Walking back along the velocities leaves out the jumps across periodic boundaries.
  corners_.clear();
  const auto axis_at = [&](const FlightSegment& segment, double time) {
    if (!with_axis) return Floats{};
    if (time == segment.motion->birth) return narrowed(segment.rotation->axis);
    return WindowFrame::rough_axis(segment.flight(), time);
  };
  corners_.push_back({frame_.end, last.motion->at(frame_.end), axis_at(last, frame_.end)});
  double sag = 0;
  for (FlightSegment segment = last;; segment = history_.segment_before(body, segment)) {
    // The oldest flight that matters is drawn as if it had been under way all along.
    const bool oldest = segment.start == none || segment.motion->birth <= since;
    const double time = oldest ? frame_.begin : segment.motion->birth;
    const double lapse = corners_.back().time - time;
    corners_.push_back(
        {time, corners_.back().centre - segment.motion->velocity * lapse, axis_at(segment, time)});
    if (with_axis) {
      const double angle = segment.rotation->angular_rate() * lapse;
      sag = std::max(sag, std::min(angle * angle / 8, 2.0));
    }
    if (oldest) break;
    ++stats_.steps_back;
  }

  const Vec3 origin = corners_.back().centre;
  const Vec3 velocity = (corners_.front().centre - origin) / (frame_.end - frame_.begin);
  double furthest = 0;
  for (Corner& corner : std::span(corners_).subspan(1, corners_.size() - 2)) {
    corner.centre -= origin + velocity * (corner.time - frame_.begin);
    furthest = std::max(furthest, dot(corner.centre, corner.centre));
  }
  const Vec3 middle = origin + velocity * (frame_.middle - frame_.begin);
  frame_.proxy(middle, velocity, shape.reach + std::sqrt(furthest), body).store(probe_.body);
  probe_.entry = broadphase_.homes[body].slot;
  if (broadphase_.follows_ends()) {
    frame_.envelop_ends(shape, corners_, static_cast<float>(sag), probe_);
  }
  broadphase_.publish(probe_);
}

}  // namespace rotorgas
