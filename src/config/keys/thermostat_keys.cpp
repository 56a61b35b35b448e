// The table [thermostat].

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "config/reading.hpp"
#include "config/values.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

bool is_noise(const Thermostat& bath, const Config& /*config*/) {
  return bath.kind == ThermostatKind::noise;
}

/// The indices of some species, given by a name or a list of them. All of them make an empty list.
struct SpeciesList {
  static std::optional<std::vector<std::size_t>> read(const Section& table, const std::string& key,
                                                      const Config& config) {
    const Node& given = *table.find(key);
    const std::vector<Species>& all = config.physics.species;
    std::vector<std::size_t> chosen;
    for (const Node& name : given.kind == Node::Kind::list ? given.children : std::vector{given}) {
      const auto index = species_named(name.kind == Node::Kind::text ? name.text : value_text(name),
                                       config.physics, table, key);
      if (!index) return std::nullopt;
      if (std::ranges::count(chosen, *index) == 0) chosen.push_back(*index);
    }
    if (chosen.empty()) table.error(key, "names no species; rate = 0 turns the thermostat off");
    std::ranges::sort(chosen);
    return chosen.size() == all.size() ? std::vector<std::size_t>{} : chosen;
  }
  static std::string text(const std::vector<std::size_t>& chosen, const Config& config) {
    std::vector<std::string> names;
    names.reserve(chosen.size());
    for (const std::size_t s : chosen) names.push_back(in_quotes(config.physics.species[s].name));
    return list_text(names);
  }
};

const Keys<Thermostat>& thermostat_keys() {
  static const Keys<Thermostat> keys{
      {"kind", &Thermostat::kind,
       value::Choice<ThermostatKind>{{"andersen", ThermostatKind::andersen},
                                     {"noise", ThermostatKind::noise}},
       Role::physics},
      {"strength",
       &Thermostat::strength,
       value::Number{duration_or_zero},
       Role::physics,
       {.applies = is_noise, .otherwise = R"(is for kind = "noise")"}},
      {"temperature",
       &Thermostat::temperature,
       value::Number{positive_quantity},
       Role::physics,
       {.always_written = true,
        .applies = std::not_fn(is_noise),
        .otherwise = "white noise has a strength; the gas's losses then set its temperature"}},
      {"rate",
       &Thermostat::rate,
       value::Number{duration_or_zero},
       Role::physics,
       {.always_written = true}},
      {"automatic_rate", &Thermostat::automatic_rate, value::Flag{}, Role::free},
      {"species", &Thermostat::species, SpeciesList{}, Role::physics},
  };
  return keys;
}

/// Refuses the species that a bath names and cannot kick, or drops them if they were named for
/// another gas. Returns whether it has any left.
bool drop_unkicked(const Section& table, const Physics& physics, Thermostat& bath) {
  const auto is_beyond = [&](std::size_t s) {
    const Species& kind = physics.species[s];
    if (!kind.fixed && !(kind.axle && bath.kind == ThermostatKind::noise)) return false;
    if (SourceLocation{}.excuses(table.place("species"))) return true;
    table.error("species", fmt::format("names {}, which is {}", excerpt(kind.name),
                                       kind.fixed ? "fixed, and so cannot be kicked"
                                                  : "on an axle, and noise kicks only centres"));
    return true;
  };
  return std::erase_if(bath.species, is_beyond) == 0 || !bath.species.empty();
}

}  // namespace

void read_thermostat(const Section& top, Config& config) {
  const Section table = top.section("thermostat", thermostat_keys().names());
  Thermostat bath;
  thermostat_keys().read(table, bath, config);
  if (is_noise(bath, config)) {
    table.require("strength", "give the rate at which the kicks alone would raise kT");
    table.require("rate",
                  "give the kicks per body and unit time, which should be several to an impact");
    if (bath.strength == 0) return;
  }
  if (!drop_unkicked(table, config.physics, bath)) return;
  if (!table.has("rate")) bath.automatic_rate = true;
  if (!table.empty() && bath.rate > 0) config.physics.thermostat = bath;
}

void choose_thermostat_rate(const Section& top, Use use, Config& config) {
  constexpr double kicks_in_a_flight = 0.1;
  std::optional<Thermostat>& bath = config.physics.thermostat;
  const bool given = top.section("thermostat", {}).has("rate");
  if (!bath || !bath->automatic_rate || (given && use == Use::stored)) return;
  const double rate = kicks_in_a_flight * Pace(config.physics, bath->temperature).events();
  if (!given) bath->rate = rate;
  // A resolved config whose rate was edited has the user's rate.
  bath->automatic_rate = bath->rate == rate;
}

void write_thermostat(ResolvedTables& tables, const Config& config) {
  if (!config.physics.thermostat) return;
  tables.push_back({"thermostat"});
  thermostat_keys().write(tables.back(), *config.physics.thermostat, config);
}

}  // namespace rotorgas
