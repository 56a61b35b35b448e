#pragma once

#include <cstdint>
#include <span>

#include "collision/response/event_rules.hpp"
#include "engine/schedule/workers.hpp"
#include "engine/state/buffer.hpp"
#include "model/flight/flight.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// The current flight of every body. A body's index here is not its id: bodies are kept roughly in
/// order of place, so that neighbours in space are neighbours in memory.
struct Population {
  explicit Population(std::size_t count)
      : size(count), motions(count), rotations(count), extras(count), images(count) {}

  Flight flight(std::size_t body) const { return {motions[body], rotations[body]}; }
  BodyState state(std::size_t body) const {
    return {motions[body], rotations[body], extras[body], images[body]};
  }

  /// Starts the flights of `bodies`. Throws InputError for one that cannot fly.
  void start(const EventRules& rules, std::span<const Body> bodies, Workers& workers);
  /// Puts the body at index `order[i]` at index i. `scratch` holds a Motion for each.
  void rearrange(const std::uint32_t* order, std::byte* scratch, Workers& workers);
  /// Stores the flights by id, so that nothing of their arrangement shows.
  void save(NamedArrays& saved, Workers& workers) const;
  void restore(const EventRules& rules, const NamedArrays& saved, Workers& workers);

  std::size_t size;
  Buffer<Motion> motions;
  Buffer<Rotation> rotations;
  Buffer<BodyExtras> extras;
  Buffer<Image> images;
};

}  // namespace rotorgas
