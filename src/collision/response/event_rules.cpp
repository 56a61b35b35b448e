#include "collision/response/event_rules.hpp"

#include <map>
#include <utility>

#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

double median_mass(const Physics& physics) {
  std::map<double, std::size_t> counts;
  for (const Species& species : physics.species) counts[species.mass()] += species.count;
  std::size_t lighter = 0;
  for (const auto& [mass, count] : counts) {
    lighter += count;
    if (2 * lighter > physics.body_count()) return mass;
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
      frame_(physics_, 0) {
  for (std::size_t a = 0; a < physics_.species.size(); ++a) {
    shapes_.emplace_back(physics_.species[a]);
    spin_freedom_.push_back(physics_.spin_freedom(a));
    for (std::size_t b = 0; b < physics_.species.size(); ++b) {
      pair_rules_.emplace_back(physics_.law_between(a, b));
    }
    if (physics_.species[a].count == 0) continue;
    has_compound |= physics_.species[a].shape->is_compound();
    changes_spin |= spin_freedom_.back() > 0;
    for (const Law& law : physics_.laws_met_by(a)) {
      inelastic |= !law.elastic();
      heats |= law.kind == LawKind::sticky && law.grips();
    }
  }
}

void EventRules::start(const Body& body, const BodyState& state) const {
  launch(physics_.species[body.species], shapes_[body.species], box(), body, state);
  if (physics_.thermostat) schedule_kick(*this, state);
}

}  // namespace rotorgas
