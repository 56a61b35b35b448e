#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "collision/response/event_rules.hpp"
#include "engine/schedule/workers.hpp"
#include "model/flight/flight.hpp"
#include "rotorgas/arrays/named_arrays.hpp"
#include "spatial/buffer.hpp"

namespace rotorgas {

/// The flight of every body that moves, by Scenery::place_of(). It holds them only while no domains
/// do.
struct Population {
  explicit Population(std::size_t count)
      : size(count), motions(count), rotations(count), extras(count), images(count) {}

  Flight flight(std::size_t body) const { return {motions[body], rotations[body]}; }
  BodyState state(std::size_t body) const {
    return {motions[body], rotations[body], extras[body], images[body]};
  }

  /// Starts the flights of `bodies`, and gives the fixed ones to the rules. Throws InputError for
  /// one that cannot fly.
  void start(EventRules& rules, std::span<const Body> bodies, Workers& workers);
  /// Takes what save_flights() stored.
  void restore(EventRules& rules, const NamedArrays& saved, Workers& workers);

  std::size_t size;
  Buffer<Motion> motions;
  Buffer<Rotation> rotations;
  Buffer<BodyExtras> extras;
  Buffer<Image> images;
};

using StateVisitor = std::function<void(std::span<const BodyState>)>;

/// Stores the flights of `size` bodies by id, in whatever order `visit` shows them.
void save_flights(NamedArrays& saved, std::size_t size,
                  const std::function<void(const StateVisitor&)>& visit);

}  // namespace rotorgas
