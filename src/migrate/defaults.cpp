#include "migrate/defaults.hpp"

#include <algorithm>
#include <numeric>

#include "input/document.hpp"
#include "input/text.hpp"
#include "model/start_digest.hpp"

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
  if (start.from && !start.bodies.empty()) start.from_digest = digest_of(config);
}

/// Gives a thermostat that leaves out its rate the one that was the default, if `stored` has that.
bool take_old_rate(Physics& physics, const Physics& stored) {
  std::optional<Thermostat>& bath = physics.thermostat;
  const std::optional<Thermostat>& old = stored.thermostat;
  if (!bath || !bath->automatic_rate || !old || old->automatic_rate || old->rate != 0.1)
    return false;
  bath->rate = old->rate;
  bath->automatic_rate = false;
  return true;
}

}  // namespace

Config as_stored(Config wanted, const Config& stored) {
  const std::uint64_t given_stream = wanted.physics.stream ^ start_key(wanted.initial);
  if (stored.physics.stream == given_stream) wanted.physics.stream = given_stream;
  point_as_stored(wanted, {}, stored);
  return wanted;
}

bool point_as_stored(Config& config, const std::vector<std::string*>& keys, const Config& stored) {
  const auto is_span = [](const std::string* key) { return *key == "run.equilibration"; };
  if (!config.equilibration && stored.equilibration == 0 && std::ranges::none_of(keys, is_span)) {
    config.equilibration = 0;
  }
  for (const std::string& key : config.unasked) {
    config.observe.erase(key);
    if (const auto given = stored.observe.find(key); given != stored.observe.end()) {
      config.observe.insert(*given);
    }
  }
  const bool has_old_rate = take_old_rate(config.physics, stored.physics);
  if (!has_plain_names_of(stored.physics, config.physics)) return has_old_rate;
  straighten_names(config);
  for (std::string* key : keys) *key = dotted_key(key_parts(straightened(*key)));
  return true;
}

std::function<bool(const std::string&)> once_inherited(const Config& config) {
  return [fit = config.initial.fit](const std::string& key) {
    return key == "box.shear_offset" && !fit;
  };
}

}  // namespace rotorgas::migrate
