#include "collision/response/event_rules.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

double median_mass(const Physics& physics) {
  std::map<double, std::size_t> counts;
  for (const Species& species : physics.species)
    counts[species.mean_mass()] += species.fixed ? 0 : species.count;
  std::size_t lighter = 0;
  for (const auto& [mass, count] : counts) {
    lighter += count;
    if (2 * lighter > physics.moving_count()) return mass;
  }
  return 1;  // there are no bodies
}

}  // namespace

EventRules::EventRules(Physics physics)
    : physics_(std::move(physics)),
      diameter_(physics_.diameter()),
      usual_mass_(median_mass(physics_)),
      gravity_(norm(physics_.box.gravity)),
      drive_speed_(rotorgas::drive_speed(physics_)),
      frame_(physics_, 0),
      scenery_(physics_) {
  const PairRule common(physics_.law);
  for (std::size_t a = 0; a < physics_.species.size(); ++a) {
    shapes_.emplace_back(physics_.species[a]);
    spin_freedom_.push_back(physics_.spin_freedom(a));
    for (std::size_t b = 0; b < physics_.species.size(); ++b) {
      const Law& law = physics_.law_between(a, b);
      pair_rules_.push_back(&law == &physics_.law ? common : PairRule(law));
    }
    if (physics_.species[a].count == 0 || physics_.species[a].fixed) continue;
    has_compound |= physics_.species[a].shape->is_compound();
    changes_spin |= spin_freedom_.back() > 0;
    for (const Law& law : physics_.laws_met_by(a)) {
      inelastic |= !law.elastic();
      heats |= law.kind == LawKind::sticky && law.grips();
    }
  }
  for (const Wall& wall : physics_.walls) wall_rules_.emplace_back(wall.law);
  resizes = physics_.box.resizes();
  has_axles = physics_.has_axles();
  has_levers = physics_.has_held_bodies() || physics_.box.round();
  has_sizes = physics_.has_sizes();
  if (has_sizes) add_scaled_shapes();
}

void EventRules::add_scaled_shapes() {
  std::size_t bodies = 0;
  std::size_t spheres = 0;
  for (const Species& species : physics_.species) {
    if (!species.sizes) continue;
    bodies += species.count;
    spheres += species.count * species.sites().size();
  }
  const auto store = std::make_shared<std::vector<Site>>();
  store->reserve(spheres);
  shapes_.reserve(shapes_.size() + bodies);
  std::size_t first_id = 0;
  for (const Species& species : physics_.species) {
    const std::size_t first = species.sizes ? shapes_.size() - first_id : shape_rows_.size();
    shape_rows_.push_back({static_cast<std::uint32_t>(first), species.sizes ? ~0U : 0});
    for (std::size_t k = 0; species.sizes && k < species.count; ++k) {
      shapes_.emplace_back(species, species.scale(k), store);
    }
    first_id += species.count;
  }
}

void EventRules::settle_scenery() {
  double& speed = physics_.held.turning_speed = 0;
  for (std::uint32_t place = 0; place < scenery_.bodies.size(); ++place) {
    const HeldState& fixed = scenery_.bodies[place];
    const BodyShape& its = shape(fixed.motion);
    speed = std::max(speed, its.reach * norm(fixed.rotation.momentum));
    if (!stands_still(its, fixed)) scenery_.turning.push_back(place);
  }
  drive_speed_ = std::max(rotorgas::drive_speed(physics_), speed);
}

void EventRules::carry_scenery(double time) {
  for (const std::uint32_t place : scenery_.turning) {
    HeldState& fixed = scenery_.bodies[place];
    restart(shape(fixed.motion), box(), fixed.state(), time);
    fixed.motion.birth = 0;
  }
}

Vec3 EventRules::surface_velocity(const HeldState& fixed, Vec3 lever) const {
  Vec3 spin = fixed.rotation.momentum;
  if (shape(fixed.motion).top)
    spin = Axes::of(fixed.rotation.axis, fixed.extras.roll_axis).to_world(spin);
  return cross(spin, lever);
}

void EventRules::start(const Body& body, const BodyState& state) const {
  launch(physics_.species[body.species], shape({.id = body.id, .species = body.species}), box(),
         body, state);
  if (physics_.is_kicked(body.species)) schedule_kick(*this, state);
}

}  // namespace rotorgas
