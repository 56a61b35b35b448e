// One proxy for all the flights of a body in a window. A point of the body is drawn as a polygon
// with a corner at each event. The proxy flies from the first corner to the last, and is wider by
// the furthest that any corner, or the arc between two of them, strays from that line.

#include <algorithm>
#include <cmath>

#include "engine/solver.hpp"

namespace rotorgas {

void Solver::envelop(std::uint32_t body) {
  const Leg last = history_.last_leg(body);
  const Form& form = dynamics_.form(last.motion->species);
  const bool with_axis = broadphase_.follows_ends() && form.rotor;

  // Walking back along the velocities leaves out the jumps across periodic boundaries.
  corners_.clear();
  const auto axis_at = [&](const Leg& leg, double time) {
    if (!with_axis) return Floats{};
    if (time == leg.motion->birth) return narrowed(leg.rotation->axis);
    return WindowFrame::rough_axis(leg.flight(), time);
  };
  corners_.push_back({frame_.end, last.motion->at(frame_.end), axis_at(last, frame_.end)});
  double sag = 0;
  for (Leg leg = last;; leg = history_.leg_before(body, leg)) {
    const double time = leg.start == none ? frame_.begin : leg.motion->birth;
    const double lapse = corners_.back().time - time;
    corners_.push_back(
        {time, corners_.back().centre - leg.motion->velocity * lapse, axis_at(leg, time)});
    if (with_axis) {
      const double angle = leg.rotation->angular_rate() * lapse;
      sag = std::max(sag, std::min(angle * angle / 8, 2.0));
    }
    if (leg.start == none) break;
  }

  const Vec3 origin = corners_.back().centre;
  const Vec3 velocity = (corners_.front().centre - origin) / (frame_.end - frame_.begin);
  double furthest = 0;
  for (Corner& corner : std::span(corners_).subspan(1, corners_.size() - 2)) {
    corner.centre -= origin + velocity * (corner.time - frame_.begin);
    furthest = std::max(furthest, dot(corner.centre, corner.centre));
  }
  const Vec3 middle = origin + velocity * (frame_.middle - frame_.begin);
  frame_.proxy(middle, velocity, form.reach + std::sqrt(furthest), body).store(envelope_.body);
  envelope_.entry = broadphase_.homes[body].slot;
  if (broadphase_.follows_ends()) {
    frame_.envelop_ends(form, corners_, static_cast<float>(sag), envelope_);
  }
  broadphase_.publish(envelope_);
}

}  // namespace rotorgas
