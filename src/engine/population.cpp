#include "engine/population.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <utility>

namespace rotorgas {
namespace {

// The columns of a saved flight: birth, position, velocity, axis, spin angular momentum, roll axis,
// last impact and next kick; then image and random draws.
constexpr std::size_t real_columns = 18;
constexpr std::size_t integer_columns = 4;

/// Calls `each(id, species)` for all bodies, in parallel.
template <class Each>
void for_each_id(const Physics& physics, Crew& crew, Each&& each) {
  std::size_t first = 0;
  for (std::uint32_t species = 0; species < physics.species.size(); ++species) {
    crew.split(physics.species[species].count, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        each(static_cast<std::uint32_t>(first + i), species);
    });
    first += physics.species[species].count;
  }
}

template <class T>
void gather(Buffer<T>& values, const std::uint32_t* order, std::byte* scratch, Crew& crew) {
  crew.split(values.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      std::memcpy(scratch + i * sizeof(T), &values[order[i]], sizeof(T));
  });
  crew.split(values.size(), [&](std::size_t begin, std::size_t end) {
    std::memcpy(&values[begin], scratch + begin * sizeof(T), (end - begin) * sizeof(T));
  });
}

void require_finite(const Form& form, const BodyState& state) {
  const double sum = state.motion.birth + norm(state.motion.position) +
                     kinetic_energy(form, state.flight()) + norm(state.rotation.axis);
  if (std::isfinite(sum)) return;
  throw InputError(fmt::format("body {} has a value that is not finite, or an axis of length 0",
                               state.motion.id));
}

}  // namespace

void Population::start(const Dynamics& dynamics, std::span<const Body> bodies, Crew& crew) {
  if (bodies.size() != size) {
    throw InputError(
        fmt::format("the species count {} bodies, but {} are given", size, bodies.size()));
  }
  for_each_id(dynamics.physics(), crew, [&](std::uint32_t id, std::uint32_t species) {
    Body body = bodies[id];
    body.id = id;
    body.species = species;
    if (!std::isfinite(norm(body.position))) {
      throw InputError(fmt::format("body {} has a position that is not finite", id));
    }
    dynamics.start(body, state(id));
    require_finite(dynamics.form(species), state(id));
  });
}

void Population::rearrange(const std::uint32_t* order, std::byte* scratch, Crew& crew) {
  gather(motions, order, scratch, crew);
  gather(rotations, order, scratch, crew);
  gather(memos, order, scratch, crew);
  gather(images, order, scratch, crew);
}

void Population::save(NamedArrays& saved, Crew& crew) const {
  std::vector<double> reals(size * real_columns);
  std::vector<std::int64_t> integers(size * integer_columns);
  crew.split(size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [motion, rotation, memo, image] = state(i);
      double* real = &reals[motion.id * real_columns];
      *real++ = motion.birth;
      for (const Vec3& vector :
           {motion.position, motion.velocity, rotation.axis, rotation.momentum, memo.roll_axis}) {
        for (std::size_t k = 0; k < 3; ++k) *real++ = vector[k];
      }
      *real++ = memo.last_impact;
      *real = memo.next_kick;
      *std::copy(image.begin(), image.end(), &integers[motion.id * integer_columns]) =
          static_cast<std::int64_t>(memo.draws);
    }
  });
  saved.put("engine/flights", std::move(reals), {size, real_columns},
            "By body: time of birth in the epoch; position, velocity, axis, spin angular momentum "
            "and roll axis then; times of the last impact and the next kick");
  saved.put("engine/tallies", std::move(integers), {size, integer_columns},
            "By body: periodic image at birth, and events that took random numbers");
}

void Population::restore(const Dynamics& dynamics, const NamedArrays& saved, Crew& crew) {
  const auto& reals = saved.get<double>("engine/flights", size * real_columns);
  const auto& integers = saved.get<std::int64_t>("engine/tallies", size * integer_columns);
  for_each_id(dynamics.physics(), crew, [&](std::uint32_t id, std::uint32_t species) {
    const double* real = &reals[id * real_columns];
    const std::int64_t* integer = &integers[id * integer_columns];
    const auto vector = [&](std::size_t k) { return Vec3{real[k], real[k + 1], real[k + 2]}; };
    motions[id] = {real[0], vector(1), vector(4), id, species};
    rotations[id] = {vector(7), {}, 0, 0};
    rotations[id].set_momentum(dynamics.form(species), vector(10));
    memos[id] = {vector(13), real[16], real[17], static_cast<std::uint64_t>(integer[3])};
    images[id] = {integer[0], integer[1], integer[2]};
    require_finite(dynamics.form(species), state(id));
  });
}

}  // namespace rotorgas
