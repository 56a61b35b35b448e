#include "engine/state/population.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/plane.hpp"

namespace rotorgas {
namespace {

/// Where each field starts in a row of the stored array "engine/flights".
struct FlightColumn {
  enum : std::size_t {
    birth = 0,
    position = 1,
    velocity = 4,
    axis = 7,
    momentum = 10,
    roll_axis = 13,
    last_impact = 16,
    next_kick = 17,
    count = 18
  };
};

/// Likewise for "engine/tallies".
struct TallyColumn {
  enum : std::size_t { image = 0, draws = 3, count = 4 };
};

/// The column of draws holds the collapse guard's alarm from this bit up.
constexpr unsigned alarm_bit = 48;

/// Calls `each(id, species, state)` to set the flights of all bodies, in parallel.
template <class Each>
void set_flights(EventRules& rules, const Population& moving, Workers& workers, Each&& each) {
  const Physics& physics = rules.physics();
  std::size_t first = 0;
  for (std::uint32_t species = 0; species < physics.species.size(); ++species) {
    const Species& kind = physics.species[species];
    workers.split(kind.count, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const auto id = static_cast<std::uint32_t>(first + i);
        const std::uint32_t place = rules.scenery().place_of(id, species);
        each(id, species, kind.fixed ? rules.fixed_state(place) : moving.state(place));
      }
    });
    first += kind.count;
  }
  rules.settle_scenery();
}

void require_finite(const BodyShape& shape, const BodyState& state) {
  const double sum = state.motion.birth + norm(state.motion.position) +
                     kinetic_energy(shape, state.flight()) + norm(state.rotation.axis);
  if (shape.axle != Vec3{} && std::isfinite(sum) &&
      !(Axle(shape, state.rotation, state.extras.roll_axis).inertia >
        1e-20 * shape.axle_moments.x)) {
    throw InputError(fmt::format("body {} has all its mass on its axle, and so no inertia about it",
                                 state.motion.id));
  }
  if (std::isfinite(sum + norm(state.rotation.momentum))) return;
  throw InputError(fmt::format("body {} has a value that is not finite, or an axis of length 0",
                               state.motion.id));
}

}  // namespace

void Population::start(EventRules& rules, std::span<const Body> bodies, Workers& workers) {
  const std::size_t count = rules.physics().body_count();
  if (bodies.size() != count) {
    throw InputError(
        fmt::format("the species count {} bodies, but {} are given", count, bodies.size()));
  }
  set_flights(rules, *this, workers,
              [&](std::uint32_t id, std::uint32_t species, const BodyState& own) {
                Body body = bodies[id];
                body.id = id;
                body.species = species;
                if (!std::isfinite(norm(body.position))) {
                  throw InputError(fmt::format("body {} has a position that is not finite", id));
                }
                if (leaves_plane(rules.box(), rules.physics().species[species], body)) {
                  throw InputError(fmt::format("body {} {}", id, leaves_plane_note));
                }
                rules.start(body, own);
                require_finite(rules.shape(own.motion), own);
              });
}

void save_flights(NamedArrays& saved, std::size_t size,
                  const std::function<void(const StateVisitor&)>& visit) {
  std::vector<double> reals(size * FlightColumn::count);
  std::vector<std::int64_t> integers(size * TallyColumn::count);
  visit([&](std::span<const BodyState> states) {
    for (const auto& [motion, rotation, extras, image] : states) {
      double* real = &reals[motion.id * FlightColumn::count];
      std::int64_t* integer = &integers[motion.id * TallyColumn::count];
      const auto put = [&](std::size_t column, Vec3 vector) {
        for (std::size_t k = 0; k < 3; ++k) real[column + k] = vector[k];
      };
      real[FlightColumn::birth] = motion.birth;
      put(FlightColumn::position, motion.position);
      put(FlightColumn::velocity, motion.velocity);
      put(FlightColumn::axis, rotation.axis);
      put(FlightColumn::momentum, rotation.momentum);
      put(FlightColumn::roll_axis, extras.roll_axis);
      real[FlightColumn::last_impact] = extras.last_impact;
      real[FlightColumn::next_kick] = extras.next_kick;
      std::ranges::copy(image, integer + TallyColumn::image);
      integer[TallyColumn::draws] = static_cast<std::int64_t>(
          std::uint64_t{extras.draws} | std::uint64_t{extras.alarm} << alarm_bit);
    }
  });
  saved.put("engine/flights", std::move(reals), {size, FlightColumn::count},
            "By body: time of birth in the epoch; position, velocity, axis, spin angular momentum "
            "and roll axis then; times of the last impact and the next kick");
  saved.put("engine/tallies", std::move(integers), {size, TallyColumn::count},
            "By body: periodic image at birth; events that took random numbers, plus 2^48 times "
            "the collapse guard's alarm");
}

void Population::restore(EventRules& rules, const NamedArrays& saved, Workers& workers) {
  const std::size_t count = rules.physics().body_count();
  const auto& reals = saved.get<double>("engine/flights", count * FlightColumn::count);
  const auto& integers = saved.get<std::int64_t>("engine/tallies", count * TallyColumn::count);
  set_flights(
      rules, *this, workers, [&](std::uint32_t id, std::uint32_t species, const BodyState& own) {
        const double* real = &reals[id * FlightColumn::count];
        const std::int64_t* integer = &integers[id * TallyColumn::count];
        const auto vector = [&](std::size_t k) { return Vec3{real[k], real[k + 1], real[k + 2]}; };
        own.motion = {real[FlightColumn::birth], vector(FlightColumn::position),
                      vector(FlightColumn::velocity), id, species};
        own.rotation = {vector(FlightColumn::axis), {}, 0, 0};
        own.rotation.set_momentum(rules.shape(own.motion), vector(FlightColumn::momentum));
        const auto tally = static_cast<std::uint64_t>(integer[TallyColumn::draws]);
        own.extras = {vector(FlightColumn::roll_axis), real[FlightColumn::last_impact],
                      real[FlightColumn::next_kick], tally & ((1ULL << alarm_bit) - 1),
                      static_cast<std::uint16_t>(tally >> alarm_bit)};
        std::copy_n(integer + TallyColumn::image, 3, own.image.begin());
        require_finite(rules.shape(own.motion), own);
      });
}

}  // namespace rotorgas
