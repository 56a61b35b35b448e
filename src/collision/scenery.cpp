#include "collision/scenery.hpp"

namespace rotorgas {

Scenery::Scenery(const Physics& physics) : bodies(physics.body_count() - physics.moving_count()) {
  std::size_t fixed = 0;
  std::size_t moving = 0;
  for (const Species& kind : physics.species) {
    passed_over.push_back(static_cast<std::uint32_t>(kind.fixed ? moving : fixed));
    (kind.fixed ? fixed : moving) += kind.count;
  }
}

}  // namespace rotorgas
