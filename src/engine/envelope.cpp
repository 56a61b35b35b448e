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
    if (!with_axis) return Vec3{};
    const double age = time - leg.motion->birth;
    return age == 0 ? leg.rotation->axis : leg.rotation->axis_at(age);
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

  const auto around = [&](double arm, double radius) {
    const auto point = [&](const Corner& corner) { return corner.centre + corner.axis * arm; };
    const Vec3 origin = point(corners_.back());
    const Vec3 travel = point(corners_.front()) - origin;
    const double length = frame_.end - frame_.begin;
    const Vec3 velocity = travel / length;
    double furthest = 0;
    for (std::size_t k = 1; k + 1 < corners_.size(); ++k) {
      const Vec3 off = point(corners_[k]) - origin - velocity * (corners_[k].time - frame_.begin);
      furthest = std::max(furthest, dot(off, off));
    }
    return frame_.proxy(origin + velocity * (frame_.middle - frame_.begin), velocity,
                        radius + std::sqrt(furthest) + sag * std::abs(arm), body);
  };
  const ProxyHalves whole = around(0, form.reach);
  whole.store(envelope_.body);
  envelope_.entry = broadphase_.homes[body].slot;
  if (broadphase_.follows_ends()) {
    envelope_.swept_radius = WindowFrame::swept_radius(whole);
    for (std::size_t k = 0; k < 2; ++k) {
      (form.rotor ? around(form.arm[k], form.radius[k]) : whole).store(envelope_.ends[k]);
    }
  }
  broadphase_.publish(envelope_);
}

}  // namespace rotorgas
