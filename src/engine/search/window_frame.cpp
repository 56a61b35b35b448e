#include "engine/search/window_frame.hpp"

#include <algorithm>
#include <numbers>

namespace rotorgas {
namespace {

/// The share of a turn that a rotor has made by `time`, from -1/2 to 1/2.
inline float phase_at(const Motion& motion, const Rotation& rotation, double time) {
  const double turns = 0.5 * rotation.half_turn_rate * (time - motion.birth);
  return static_cast<float>(turns - elementary::nearest_integer(turns));
}

/// The cosine of `turns` whole turns, for -1 to 1 of them.
inline Floats rough_cosine(Floats turns) {
  const Floats x = (absolute(absolute(turns) - 0.5F) - 0.25F) * (2 * std::numbers::pi_v<float>);
  const Floats q = x * x;
  return x * ((1 - q * (1.0F / 6)) +
              q * q * ((1.0F / 120 - q * (1.0F / 5040)) + q * q * (1.0F / 362880)));
}

/// The larger singular value of a simple shear.
double stretch_of(double lean) { return lean / 2 + std::sqrt(1 + lean * lean / 4); }

}  // namespace

double WindowFrame::greatest_stretch(const Box& box) {
  return box.sheared() ? stretch_of(box.size.x / (2 * box.size.y)) : 1;
}

WindowFrame::WindowFrame(const Grid& space, double unit, double from, double until,
                         const EpochFrame* epoch, bool is_narrow)
    : grid(space),
      begin(from),
      middle(from + (until - from) / 2),
      end(until),
      narrow(is_narrow),
      // The floor keeps a window of a few denormal instants from overflowing.
      inverse_length_(1 / std::max(until - from, std::numeric_limits<double>::min())),
      inverse_unit_(1 / unit),
      travel_scale_((until - from) / unit) {
  for (std::size_t k = 0; k < 3; ++k) {
    const double period = grid.period(k) / unit;
    step[k] = static_cast<float>(period * 0x1p-32);
    steps_per_unit_[k] = 1 / step[k];
    margin_ += 2 * step[k];
    // Any radius will do in a narrow frame, as long as its square is finite.
    const float usable = narrow ? 0x1p50F : static_cast<float>(period);
    shortest_period_ = std::min(shortest_period_, usable);
    quarter_period_[k] = usable * 0.235F;
  }
  quarter_period_[3] = std::numeric_limits<float>::infinity();
  if (epoch == nullptr) return;
  const Box& box = epoch->box();
  driven_ = box.has_gravity() || box.sheared();
  fallen_ = epoch->fallen(middle);
  falling_ = epoch->falling(middle);
  level_ = box.size.y / 2;
  lean_ = std::remainder(epoch->slide(middle), box.size.x) / box.size.y;
  shear_rate_ = box.shear_rate;
  turn_ = std::abs(shear_rate_) * (until - from);
  stretch_ = stretch_of(std::abs(lean_) + turn_ / 2);
  bow_ = turn_ * (until - from) / 4;
  // Each proxy holds a stretched sphere at least a unit wide, which upright has only the window's
  // own strain. All the rest of its radius may stretch again.
  const double scale = stretch_of(std::abs(lean_)) * (1 + 0x1p-16);
  const double excess = stretch_of(std::abs(lean_)) * stretch_ - stretch_of(turn_ / 2);
  if (stretch_ < 2)
    upright = {static_cast<float>(lean_), static_cast<float>(scale), static_cast<float>(excess)};
}

void WindowFrame::follow_ends(std::span<const EndsToFollow> jobs) const {
  const ProxyRules rules{{steps_per_unit_[0], steps_per_unit_[1], steps_per_unit_[2]},
                         {quarter_period_[0], quarter_period_[1], quarter_period_[2]},
                         shortest_period_,
                         margin_,
                         static_cast<float>(lean_),
                         static_cast<float>(shear_rate_ * (end - begin)),
                         static_cast<float>(stretch_)};
  const auto floats = [](auto... values) { return Floats{static_cast<float>(values)...}; };
  std::array<TurningRotor, 40> rotors;
  while (!jobs.empty()) {
    const std::size_t count = std::min(rotors.size(), jobs.size());
    for (std::size_t i = 0; i < count; ++i) {
      const Rotation& rotation = *jobs[i].rotation;
      const BodyShape& shape = *jobs[i].shape;
      const double half_time = jobs[i].from + (end - jobs[i].from) / 2;
      const Vec3 axis = rotation.axis;
      const Vec3 pole = rotation.momentum * rotation.inverse_momentum;
      const double turn = shape.turns ? rotation.angular_rate() * (end - begin) : never;
      const Floats wave =
          rough_cosine(phase_at(*jobs[i].motion, rotation, half_time) - Floats{0.25F});
      // Each part is written whole, as it will be read.
      const std::array parts{
          floats(axis.x, axis.y, axis.z, (half_time - middle) * inverse_length_),
          floats(pole.x, pole.y, pole.z, std::min<double>(turn, TurningRotor::most_turn)),
          floats(shape.arm_of(0) * inverse_unit_, shape.arm_of(1) * inverse_unit_,
                 shape.radius_of(0) * inverse_unit_, shape.radius_of(1) * inverse_unit_),
          wave};
      std::memcpy(&rotors[i], parts.data(), sizeof parts);
      rotors[i].probe = jobs[i].probe;
    }
    set_end_proxies(rules, {rotors.data(), count});
    jobs = jobs.subspan(count);
  }
}

Floats WindowFrame::rough_axis(Flight flight, double time) {
  const Rotation& rotation = flight.rotation;
  const Floats wave = rough_cosine(phase_at(flight.motion, rotation, time) - Floats{0.25F});
  const Floats axis = narrowed(rotation.axis);
  const Floats pole = narrowed(rotation.momentum * rotation.inverse_momentum);
  const auto rolled = [](Floats a) { return Floats{a[1], a[2], a[0], a[3]}; };
  const Floats centre = pole * sum_of_three(pole * axis);
  const Floats quarter = rolled(pole * rolled(axis) - rolled(pole) * axis);
  return centre + (axis - centre) * wave[1] + quarter * wave[0];
}

void WindowFrame::envelop_ends(const BodyShape& shape, std::span<const Corner> corners, float sag,
                               Probe& probe) const {
  const auto body = ProxyHalves::load(probe.body);
  probe.swept_radius = swept_radius(body);
  if (!shape.turns || !(body.radius() < shortest_period_ / 2)) {
    for (Proxy& each : probe.ends) body.store(each);
    return;
  }
  const Floats rod = (corners.front().axis + corners.back().axis) * 0.5F;
  const Floats turning = corners.front().axis - corners.back().axis;
  const std::array arms{in_units(shape.arm_of(0)), in_units(shape.arm_of(1))};
  std::array<float, 2> furthest{};
  for (const Corner& corner : corners.subspan(1, corners.size() - 2)) {
    const Floats centre = narrowed(corner.centre * inverse_unit_);
    const Floats axis = corner.axis - rod - turning * moment(corner.time);
    for (std::size_t k = 0; k < 2; ++k) {
      const Floats off = centre + axis * arms[k];
      furthest[k] = std::max(furthest[k], sum_of_three(off * off));
    }
  }
  for (std::size_t k = 0; k < 2; ++k) {
    const float slack = std::sqrt(furthest[k]) + (sag + rough_error) * std::abs(arms[k]);
    end_proxy(body, rod * arms[k], turning * arms[k], in_units(shape.radius_of(k)) + slack)
        .store(probe.ends[k]);
  }
}

[[gnu::always_inline]] inline ProxyHalves WindowFrame::end_proxy(ProxyHalves body, Floats offset,
                                                                 Floats travel,
                                                                 float radius) const {
  if (stretch_ != 1) [[unlikely]] {
    // As in track(), for the offset; the body's own proxy has leant already, but bows as well.
    const auto lean = static_cast<float>(lean_);
    const auto turn = static_cast<float>(shear_rate_ * (end - begin));
    offset[0] -= lean * offset[1];
    travel[0] -= lean * travel[1] + turn * offset[1];
    radius = radius * static_cast<float>(stretch_) +
             std::abs(turn / 4) * (std::abs(travel[1]) + std::abs(body.travel()[1]));
  }
  return padded(body.place + steps_of(offset, steps_per_unit_), body.travel() + travel, radius,
                body.rest[3]);
}

}  // namespace rotorgas
