#pragma once

#include <algorithm>
#include <array>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// A gas with its velocities taken against the imposed shear flow, as Impact has them too. This is
/// all that observables see.
class OwnMotion final : public BodySource {
 public:
  OwnMotion(const Box& box, const BodySource& gas) : box_(box), gas_(gas) {}

  std::size_t body_count() const override { return gas_.body_count(); }

  void visit(const Visitor& visitor) const override {
    if (box_.shear_rate == 0) return gas_.visit(visitor);
    gas_.visit([&](std::span<const Body> bodies) {
      std::array<Body, 64> batch;
      for (std::size_t first = 0; first < bodies.size(); first += batch.size()) {
        const std::size_t count = std::min(batch.size(), bodies.size() - first);
        for (std::size_t k = 0; k < count; ++k) {
          batch[k] = bodies[first + k];
          batch[k].velocity -= box_.flow(batch[k].position);
        }
        visitor({batch.data(), count});
      }
    });
  }

 private:
  const Box& box_;
  const BodySource& gas_;
};

}  // namespace rotorgas
