// A look at many bodies. Most of its time would go on turning them, which is done a vector at a
// time.

#include "collision/bodies_at.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

#include "collision/contact/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/bodies_at.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/turn_lanes.inl"

/// The axes of some bodies, by their components. Only those of symmetric bodies mean anything.
struct TurnedAxes {
  static constexpr std::size_t size = 32;

  double rows[6][size];

  HWY_INLINE void turn(const EventRules& rules, std::span<const BodyState> states, double time) {
    const Doubles tag;
    double ages[size];
    double excesses[size];
    const Rotation* rotations[size];
    const std::size_t padded = (states.size() + lane_count - 1) / lane_count * lane_count;
    for (std::size_t k = 0; k < padded; ++k) {
      const BodyState& state = states[std::min(k, states.size() - 1)];
      ages[k] = time - state.motion.birth;
      excesses[k] = rules.shape(state.motion).axial_excess;
      rotations[k] = &state.rotation;
      for (std::size_t j = 0; j < 3; ++j) rows[3 + j][k] = state.extras.roll_axis[j];
    }
    for (std::size_t at = 0; at < padded; at += lane_count) {
      const Record rotation(tag, [&](std::size_t k) { return rotations[at + k]; });
      Lanes3 axis = rotation.vector(offsetof(Rotation, axis));
      Lanes3 roll{hn::LoadU(tag, &rows[3][at]), hn::LoadU(tag, &rows[4][at]),
                  hn::LoadU(tag, &rows[5][at])};
      turn_axes(rotation, hn::LoadU(tag, &excesses[at]), hn::LoadU(tag, &ages[at]), axis, roll);
      std::size_t row = 0;
      for (const Lanes& value : {axis.x, axis.y, axis.z, roll.x, roll.y, roll.z}) {
        hn::StoreU(value, tag, &rows[row++][at]);
      }
    }
  }

  HWY_INLINE Vec3 vector(std::size_t row, std::size_t k) const {
    return {rows[row][k], rows[row + 1][k], rows[row + 2][k]};
  }
};

}  // namespace

[[gnu::flatten]] void set_bodies(const EventRules& rules, std::span<const BodyState> states,
                                 double time, Body* bodies) {
  const Box& box = rules.box();
  const auto is_symmetric = [&](const BodyState& state) {
    const BodyShape& shape = rules.shape(state.motion);
    return shape.turns && !shape.top;
  };
  while (!states.empty()) {
    const auto some = states.first(std::min(TurnedAxes::size, states.size()));
    TurnedAxes axes;
    if (std::ranges::any_of(some, is_symmetric)) axes.turn(rules, some, time);
    for (std::size_t k = 0; k < some.size(); ++k) {
      const BodyState& state = some[k];
      const BodyShape& shape = rules.shape(state.motion);
      const Rotation& rotation = state.rotation;
      if (shape.top) {
        bodies[k] = evaluate(shape, box, state, time);
      } else if (shape.turns) {
        set_body(shape, box, state, time, {axes.vector(0, k), axes.vector(3, k), rotation.momentum},
                 bodies[k]);
      } else {
        set_body(shape, box, state, time, {rotation.axis, {}, rotation.momentum}, bodies[k]);
      }
    }
    states = states.subspan(some.size());
    bodies += some.size();
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(set_bodies);

void bodies_at(const EventRules& rules, std::span<const BodyState> states, double time,
               Body* bodies) {
  HWY_DYNAMIC_DISPATCH(set_bodies)(rules, states, time, bodies);
  if (rules.frame().plain()) return;
  for (Body& body : std::span(bodies, states.size())) rules.to_world(body, time);
}

}  // namespace rotorgas
#endif
