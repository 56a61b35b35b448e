#pragma once

#include <cstdint>
#include <span>

#include "collision/dynamics.hpp"
#include "engine/buffer.hpp"
#include "engine/crew.hpp"
#include "model/flight.hpp"
#include "rotorgas/model/named_arrays.hpp"

namespace rotorgas {

/// The current flight of every body. A body's index here is not its id: bodies are kept roughly in
/// order of place, so that neighbours in space are neighbours in memory.
struct Population {
  explicit Population(std::size_t count)
      : size(count), motions(count), rotations(count), memos(count), images(count) {}

  Flight flight(std::size_t body) const { return {motions[body], rotations[body]}; }
  BodyState state(std::size_t body) const {
    return {motions[body], rotations[body], memos[body], images[body]};
  }

  /// Starts the flights of `bodies`. Throws InputError for one that cannot fly.
  void start(const Dynamics& dynamics, std::span<const Body> bodies, Crew& crew);
  /// Puts the body at index `order[i]` at index i. `scratch` has room for a Motion for each.
  void rearrange(const std::uint32_t* order, std::byte* scratch, Crew& crew);
  /// Stores the flights by id, so that nothing of their arrangement shows.
  void save(NamedArrays& saved, Crew& crew) const;
  void restore(const Dynamics& dynamics, const NamedArrays& saved, Crew& crew);

  std::size_t size;
  Buffer<Motion> motions;
  Buffer<Rotation> rotations;
  Buffer<Memo> memos;
  Buffer<Image> images;
};

}  // namespace rotorgas
