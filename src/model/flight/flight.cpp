#include "model/flight/flight.hpp"

#include "model/flight/turn_axes.hpp"

namespace rotorgas {
namespace {

/// Moves a flight's birth on to `time`, once its axes have turned.
[[gnu::always_inline]] inline void move_birth(const Box& box, const BodyState& state, double time) {
  state.motion.position = state.motion.at(time);
  state.motion.birth = time;
  wrap(box, state.motion.position, state.image);
}

Turning turning_of(const BodyShape& shape, const BodyState& state, double time) {
  return {shape, state.rotation, state.extras.roll_axis, time - state.motion.birth};
}

}  // namespace

BodyShape::BodyShape(const Species& species)
    : arms_{species.arm(0), species.arm(std::min(1, species.ends() - 1))},
      radii_{species.site(0).radius, species.site(std::min(1, species.ends() - 1)).radius},
      reach(species.reach()),
      longest_arm(species.shape->longest_arm),
      inverse_mass(1 / species.mass()),
      inverse_inertia(species.inertia() > 0 ? 1 / species.inertia() : 0),
      axial_excess(species.axial_inertia() > 0 ? 1 / species.axial_inertia() - inverse_inertia : 0),
      turns(species.has_axis()),
      top(species.is_top()),
      rod(species.shape->swept && species.ends() == 2),
      held(species.held()),
      sites(species.sites()),
      axle(species.axle.value_or(Vec3{})),
      axle_moments(species.axle ? species.moments() : Vec3{}),
      owner_(species.shape) {
  for (std::size_t k = 0; k < 3 && top; ++k) {
    inverse_moments[k] = 1 / species.moments()[k];
    for (const Site& site : sites) {
      Vec3 across = site.position;
      across[k] = 0;
      if (longest_arm > 0) levers[k] = std::max(levers[k], norm(across) / longest_arm);
    }
  }
  if (!held) return;
  inverse_mass = axial_excess = 0;
  inverse_inertia = 1;
  inverse_moments = {1, 1, 1};
}

BodyShape::BodyShape(const Species& species, double its_scale,
                     const std::shared_ptr<std::vector<Site>>& store)
    : BodyShape(species) {
  scale = its_scale;
  for (double* length : {arms_.data(), &arms_[1], radii_.data(), &radii_[1], &reach, &longest_arm})
    *length *= scale;
  const double mass_factor = species.mass_factor(scale);
  const double inertia_factor = species.inertia_factor(scale);
  inverse_mass /= mass_factor;
  axle_moments = axle_moments * inertia_factor;
  if (!held) {
    inverse_inertia /= inertia_factor;
    axial_excess /= inertia_factor;
    inverse_moments = inverse_moments / inertia_factor;
  }
  for (const Site& site : sites) {
    store->push_back({site.position * scale, site.radius * scale, site.mass * mass_factor});
  }
  sites = std::span(*store).last(sites.size());
  owner_ = store;
}

void wrap_across(const Box& box, Vec3& position, Image& image) {
  if (box.growth != Vec3{}) return;  // that changes a velocity: see EpochFrame
    // In a thin gas any axis is as likely as not to need this, so no branch asks which.
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    const double size = box.size[k];
    if (!box.periodic[k]) continue;
    if (k == 1 && box.sheared()) continue;  // that changes a velocity: see EpochFrame
    const double turns = position[k] / size;
    double boxes = elementary::nearest_integer(turns);
    boxes -= static_cast<int>(boxes > turns);
    position[k] = std::max(position[k] - boxes * size, 0.0);
    if (position[k] >= size) {
      position[k] = 0;
      ++boxes;
    }
    image[k] += static_cast<std::int64_t>(boxes);
  }
}

void restart(const BodyShape& shape, const Box& box, const BodyState& state, double time) {
  turn_axes(turning_of(shape, state, time));
  move_birth(box, state, time);
}

void restart(const BodyShape& shape_a, const BodyState& a, const BodyShape& shape_b,
             const BodyState& b, const Box& box, double time) {
  if (shape_a.turns || shape_b.turns) {
    turn_axes(turning_of(shape_a, a, time), turning_of(shape_b, b, time));
  }
  move_birth(box, a, time);
  move_birth(box, b, time);
}

void launch(const Species& species, const BodyShape& shape, const Box& box, const Body& body,
            const BodyState& state) {
  state.motion = {0, body.position, body.velocity, body.id, body.species};
  state.image = body.image;
  wrap(box, state.motion.position, state.image);

  const Vec3 axis = species.has_axis() ? normalized(body.axis) : Vec3{0, 0, 1};
  const Vec3 roll = body.roll_axis - axis * dot(body.roll_axis, axis);
  const bool has_roll = norm(roll) > 1e-6 * norm(body.roll_axis);
  state.extras = {has_roll ? normalized(roll) : perpendicular(axis), -never, never, 0, 0};

  state.rotation = {axis, {}, 0, 0};
  if (shape.held) {
    state.motion.velocity = {};
    Vec3 spin = body.angular_velocity;
    if (species.axle) spin = shape.axle * dot(spin, shape.axle);
    if (shape.top) spin = Axes::of(axis, state.extras.roll_axis).to_body(spin);
    return state.rotation.set_momentum(shape, spin);
  }
  const Vec3 along = axis * dot(body.angular_velocity, axis);
  const Vec3 momentum =
      species.is_top()
          ? each_times(species.moments(),
                       Axes::of(axis, state.extras.roll_axis).to_body(body.angular_velocity))
          : (body.angular_velocity - along) * species.inertia() + along * species.axial_inertia();
  state.rotation.set_momentum(shape, momentum * species.inertia_factor(shape.scale));
}

Body evaluate(const BodyShape& shape, const Box& box, const BodyState& state, double time) {
  Body body;
  Rotation rotation = state.rotation;
  Vec3 roll_axis = state.extras.roll_axis;
  turn_axes({shape, rotation, roll_axis, time - state.motion.birth});
  set_body(shape, box, state, time, {rotation.axis, roll_axis, rotation.momentum}, body);
  return body;
}

}  // namespace rotorgas
