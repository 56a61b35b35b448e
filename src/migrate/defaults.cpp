#include "migrate/defaults.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "config/reading.hpp"
#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::migrate {
namespace {

bool has_plain_names_of(const Physics& stored, const Physics& wanted) {
  const auto is_stored = [&](const std::string& name) {
    return std::ranges::count(stored.species, name, &Species::name) > 0;
  };
  return !std::ranges::all_of(wanted.species, is_stored, &Species::name) &&
         std::ranges::all_of(wanted.species, [&](const Species& kind) {
           return is_stored(straightened(kind.name));
         });
}

/// Species are numbered by name, so new names may put them in another order.
void straighten_names(Config& config) {
  Physics& physics = config.physics;
  InitialConfig& start = config.initial;
  for (Species& kind : physics.species) kind.name = straightened(kind.name);
  std::vector<std::size_t> order(physics.species.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t s) { return physics.species[s].name; });
  const auto reorder = [&](auto& values) {
    const auto before = values;
    for (std::size_t s = 0; s < before.size(); ++s) values[s] = before[order[s]];
  };
  reorder(physics.species);
  reorder(start.temperature);
  reorder(start.rotational_temperature);
  std::vector<std::uint32_t> place(order.size());
  for (std::uint32_t s = 0; s < order.size(); ++s) place[order[s]] = s;
  for (PairLaw& pair : physics.pair_laws) {
    pair.species = {place[pair.species[0]], place[pair.species[1]]};
    std::ranges::sort(pair.species);
  }
  std::ranges::sort(physics.pair_laws, {}, &PairLaw::species);
  for (Body& body : start.bodies) body.species = place[body.species];
  std::ranges::stable_sort(start.bodies, {}, &Body::species);
  for (std::uint32_t i = 0; i < start.bodies.size(); ++i) start.bodies[i].id = i;
  if (start.from && !start.bodies.empty()) start.from_digest = digest_of(start.bodies);
}

/// Whether `bath` leaves out its rate, and `stored` has the one that was then the default.
bool had_old_rate(const std::optional<Thermostat>& bath, const std::optional<Thermostat>& stored) {
  return bath && bath->automatic_rate && stored && !stored->automatic_rate && stored->rate == 0.1;
}

void take_rate(std::optional<Thermostat>& bath, const std::optional<Thermostat>& stored) {
  if (!bath || !stored) return;
  bath->rate = stored->rate;
  bath->automatic_rate = stored->automatic_rate;
}

}  // namespace

Config as_stored(Config wanted, const Config& stored) {
  const std::uint64_t given_stream = wanted.physics.stream ^ start_key(wanted.initial);
  if (stored.physics.stream == given_stream) wanted.physics.stream = given_stream;
  if (has_plain_names_of(stored.physics, wanted.physics)) straighten_names(wanted);
  if (!wanted.equilibration && stored.equilibration == 0) wanted.equilibration = 0;
  if (had_old_rate(wanted.physics.thermostat, stored.physics.thermostat)) {
    take_rate(wanted.physics.thermostat, stored.physics.thermostat);
  }
  return wanted;
}

void name_as_stored(SweepPoint& point, const Config& stored) {
  Config& config = point.config;
  const auto swept = std::ranges::count(point.parameters, "run.equilibration", &Parameter::key);
  if (!config.equilibration && stored.equilibration == 0 && swept == 0) config.equilibration = 0;
  if (had_old_rate(config.physics.thermostat, stored.physics.thermostat)) {
    take_rate(config.physics.thermostat, stored.physics.thermostat);
    name_point(point);
  }
  if (!has_plain_names_of(stored.physics, point.config.physics)) return;
  straighten_names(point.config);
  for (Parameter& parameter : point.parameters) {
    parameter.key = dotted_key(key_parts(straightened(parameter.key)));
  }
  name_point(point);
}

void inherit_as_stored(std::vector<SweepPoint>& points, const Sweep& sweep,
                       const std::vector<SweepPoint>& stored) {
  std::set<std::string> ids;
  for (const SweepPoint& point : stored) ids.insert(point.id);
  const auto is_stored = [&](SweepPoint point) {
    name_as_stored(point, stored[0].config);
    return ids.contains(point.id);
  };
  if (!points[0].config.initial.from || std::ranges::any_of(points, is_stored)) return;
  std::vector<SweepPoint> as_then;
  try {
    for (const SweepPoint& point : points) {
      as_then.push_back(sweep.reread(point, [&](const std::string& key) {
        return key == "box.shear_offset" && !point.config.initial.fit;
      }));
    }
  } catch (const InputError&) {
    return;  // those releases could not have read this config
  }
  if (std::ranges::any_of(as_then, is_stored)) points = std::move(as_then);
}

}  // namespace rotorgas::migrate
