// The table [initial].

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "config/held_bodies.hpp"
#include "config/keys/size_keys.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

bool starts_thermal(const Config& config, const Config&) { return config.initial.thermal(); }
bool starts_from_file(const Config& config, const Config&) {
  return config.initial.from.has_value();
}

/// Writes a temperature that all species share. read_species() reads it, as their default.
Key<Config>::Writer shared_temperature(std::vector<double> InitialConfig::*temperatures) {
  return [temperatures](const Config& config, const Config&) {
    const auto shared = common_value(config.initial.*temperatures);
    return shared ? std::optional(real_text(*shared)) : std::nullopt;
  };
}

std::optional<std::string> from_text(const Config& config, const Config&) {
  if (!config.initial.from) return std::nullopt;
  return in_quotes(decoded_text(config.initial.from->string(), "initial.from"));
}

void read_point_id(const Section& table, Config& config, const Config&) {
  config.initial.from_point = table.text("from_point").value_or("");
}

std::optional<std::string> point_id_text(const Config& config, const Config&) {
  return in_quotes(config.initial.from_point);
}

bool starts_from_ensemble(const Config& config, const Config&) {
  return !config.initial.from_point.empty();
}

/// One name, or a list of them.
struct NameList {
  static std::optional<std::vector<std::string>> read(const Section& table, const std::string& key,
                                                      const Config&) {
    const Node& value = *table.find(key);
    std::vector<std::string> names;
    for (const Node& item : value.kind == Node::Kind::list ? value.children : std::vector{value}) {
      if (item.kind != Node::Kind::text) table.error(key, R"(must be names, such as ["q", "mol"])");
      names.push_back(item.text);
    }
    return names;
  }
  static std::string text(std::vector<std::string> names, const Config&) {
    for (std::string& name : names) name = in_quotes(name);
    return list_text(names);
  }
};

/// The species that are placed around given bodies. Only a stored config is believed.
struct PlacedNames {
  static std::optional<std::vector<std::size_t>> read(const Section& table, const std::string& key,
                                                      const Config& config) {
    std::vector<std::size_t> placed;
    const std::vector<std::string> names = NameList::read(table, key, config).value();
    for (std::size_t s = 0; s < config.physics.species.size(); ++s) {
      if (std::ranges::count(names, config.physics.species[s].name) > 0) placed.push_back(s);
    }
    return placed;
  }
  static std::string text(const std::vector<std::size_t>& placed, const Config& config) {
    std::vector<std::string> names;
    names.reserve(placed.size());
    for (const std::size_t s : placed) names.push_back(config.physics.species[s].name);
    return NameList::text(names, config);
  }
};

/// What the held bodies mean. Only a stored config is believed.
struct HeldValue {
  static std::optional<HeldLayout> read(const Section& outer, const std::string& key,
                                        const Config&) {
    const Section table =
        outer.section(key, {"volume", "turning_speed", "symmetric", "rotation", "rigid"});
    HeldLayout layout{table.number("volume", {0, HUGE_VAL}),
                      table.number("turning_speed", {0, HUGE_VAL}).value_or(0)};
    const std::string axes = table.text("symmetric").value_or("");
    for (std::size_t k = 0; k < 3; ++k)
      layout.symmetric[k] = axes.find("xyz"[k]) != std::string::npos;
    if (const auto parts = table.numbers("rotation", 3, {-HUGE_VAL, HUGE_VAL}, false))
      layout.rotation = {(*parts)[0], (*parts)[1], (*parts)[2]};
    layout.rigid = table.flag("rigid").value_or(false);
    return layout;
  }
  static std::string text(const HeldLayout& layout, const Config&) {
    std::vector<std::string> keys;
    if (layout.fixed_volume) keys.push_back("volume = " + real_text(*layout.fixed_volume));
    if (layout.turning_speed > 0)
      keys.push_back("turning_speed = " + real_text(layout.turning_speed));
    std::string axes;
    for (std::size_t k = 0; k < 3; ++k) {
      if (layout.symmetric[k]) axes += "xyz"[k];
    }
    if (!axes.empty()) keys.push_back("symmetric = " + in_quotes(axes));
    if (const Vec3 turn = layout.rotation; turn != Vec3{}) {
      keys.push_back("rotation = " +
                     list_text({real_text(turn.x), real_text(turn.y), real_text(turn.z)}));
    }
    if (layout.rigid) keys.emplace_back("rigid = true");
    return list_text(keys, '{', '}');
  }
};

/// A lattice is for the free bodies that are placed, or else for the held ones.
void check_lattice_regions(const Section& initial, const Config& config) {
  const std::vector<Species>& species = config.physics.species;
  bool places_free = false;
  for (std::size_t s = 0; s < species.size(); ++s) {
    const bool listed =
        !config.initial.placed.empty() && !std::ranges::binary_search(config.initial.placed, s);
    places_free = places_free || (!species[s].held() && !listed);
  }
  for (const auto& [s, region] : config.initial.regions) {
    if (config.initial.lattice == Lattice::none || (species[s].held() && places_free)) continue;
    return initial.error("lattice", fmt::format("fills the whole box, so it cannot go with "
                                                "species.{}.region, which is for a random start",
                                                key_text(species[s].name)));
  }
}

/// A species that has a count and no given bodies is placed.
void count_bodies(const Section& top, const GivenBodies& given, Config& config) {
  Physics& physics = config.physics;
  config.initial.placed.clear();
  std::vector<std::size_t> counts(physics.species.size());
  for (const Body& body : given.bodies) ++counts[body.species];
  for (std::size_t s = 0; s < counts.size(); ++s) {
    Species& kind = physics.species[s];
    const Section table = top.section("species", {}).section(kind.name, {});
    const bool is_counted =
        table.has("count") || (table.has("scales") && !table.place("scales").from_start);
    if (counts[s] == 0 && kind.count > 0 && is_counted) {
      config.initial.placed.push_back(s);
      continue;
    }
    if (config.initial.regions.erase(s) > 0 && counts[s] > 0)
      table.error("region", "is for a random start, so it cannot go with given bodies");
    if (table.has("count") && kind.count != counts[s]) {
      table.error("count",
                  fmt::format("is {}, but {} gives {} of this species; leave count out", kind.count,
                              top.has("body") ? "[[body]]" : "initial.from", counts[s]));
    }
    kind.count = counts[s];
  }
}

}  // namespace

const Keys<Config>& initial_keys() {
  static const Keys<Config> keys{
      {"temperature",
       nullptr,
       shared_temperature(&InitialConfig::temperature),
       Role::physics,
       {.applies = starts_thermal}},
      {"rotational_temperature",
       nullptr,
       shared_temperature(&InitialConfig::rotational_temperature),
       Role::physics,
       {.applies = starts_thermal}},
      {"velocities",
       &InitialConfig::equal_speeds,
       value::Choice<bool>{{"maxwell", false}, {"equal-speed", true}},
       Role::physics,
       {.always_written = true, .applies = starts_thermal}},
      {"from", nullptr, from_text, Role::source},
      {"redraw_velocities",
       &InitialConfig::redraw_velocities,
       value::Flag{},
       Role::physics,
       {.written_before = "from"}},
      {"from_digest",
       &InitialConfig::from_digest,
       value::Integer{},
       Role::physics,
       {.always_written = true, .applies = starts_from_file}},
      {"lattice", &InitialConfig::lattice,
       value::Choice<Lattice>{{"none", Lattice::none},
                              {"sc", Lattice::sc},
                              {"bcc", Lattice::bcc},
                              {"fcc", Lattice::fcc},
                              {"hcp", Lattice::hcp},
                              {"square", Lattice::square},
                              {"hexagonal", Lattice::hexagonal}},
       Role::physics},
      {"fit", &InitialConfig::fit, value::Flag{}, Role::physics},
      {"from_point", read_point_id, point_id_text, Role::source, {.applies = starts_from_ensemble}},
      {"from_replica", &InitialConfig::from_replica, value::Integer{0, limits::ensemble_runs},
       Role::physics},
      {"own_boxes", &InitialConfig::own_boxes, value::Flag{}, Role::physics},
      {"ignore", &InitialConfig::ignored, NameList{}, Role::source, {.applies = starts_from_file}},
      // Follows from the bodies, which a stored config lacks.
      {"planar",
       &InitialConfig::planar,
       value::Flag{},
       Role::source,
       {.applies = starts_from_file}},
      // So do these.
      {"placed",
       &InitialConfig::placed,
       PlacedNames{},
       Role::source,
       {.applies = starts_from_file}},
      {"held", &InitialConfig::held, HeldValue{}, Role::source},
  };
  return keys;
}

std::optional<double> common_value(const std::vector<double>& values) {
  if (values.empty() || std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end()) {
    return std::nullopt;
  }
  return values[0];
}

std::filesystem::path source_path(const Section& initial, const std::filesystem::path& folder,
                                  const std::string& name) {
  const bool typed = initial.on_top("from") && initial.place("from").line == 0;
  std::error_code unknown;
  for (const std::string& spelling : {name, straightened(name)}) {
    if (typed && std::filesystem::exists(spelling, unknown)) return spelling;
    if (std::filesystem::exists(folder / spelling, unknown)) return folder / spelling;
  }
  return folder / name;
}

void read_start(const Section& top, const Section& initial, const std::filesystem::path& folder,
                Config& config) {
  InitialConfig& start = config.initial;
  initial_keys().read(initial, config, config);
  const bool flat = start.lattice == Lattice::square || start.lattice == Lattice::hexagonal;
  if (start.lattice != Lattice::none && flat != config.physics.box.flat()) {
    initial.error("lattice",
                  flat ? "is for a plane; set box.dimensions = 2"
                       : R"(is for three dimensions; a plane has "square" and "hexagonal")");
    start.lattice = Lattice::none;
  }
  if (!initial.has("from")) {
    start.from_point.clear();
    start.placed.clear();
    start.from_replica = 0;
    start.own_boxes = false;
    if (initial.has("ignore")) initial.error("ignore", "has no effect without initial.from");
  }
  if (!top.has("body") && !initial.has("from")) {
    start.fit = start.fit && start.lattice != Lattice::none;  // a random start is always fitted
    start.redraw_velocities = false;  // a random start draws them in any case
    return check_lattice_regions(initial, config);
  }
  if (top.has("body") && initial.has("from")) {
    initial.error("from", "give the bodies either here or with [[body]], not both");
  }
  if (const auto name = initial.text("from")) {
    std::error_code unknown;
    const std::filesystem::path file = source_path(initial, folder, *name);
    start.from = std::filesystem::absolute(file, unknown).lexically_normal();
  }
}

GivenBodies find_bodies(const Section& top, const StartSource& source, bool species_are_sound,
                        Config& config) {
  const Section initial = top.section("initial", {});
  InitialConfig& start = config.initial;
  if (!top.has("body") && !initial.has("from")) return {};
  const std::size_t known_faults = top.diagnostics().count();
  GivenBodies given = read_listed_bodies(top, config);
  if (start.from) {
    if (!source.file || !species_are_sound) return {};
    start.from_point = source.point;
    for (const char* key : {"from_point", "from_replica", "own_boxes"}) {
      if (!source.point.empty() || !initial.has(key)) continue;
      initial.error(key, "needs an ensemble's folder as initial.from");
    }
    try {
      given = source.file->bodies(config.physics, start.fit);
      hold_file_bodies(given, source.file->own, config);
    } catch (const InputError& error) {
      initial.error("from", error.what());
      return {};
    }
  }
  const auto is_free = [&](const Body& body) {
    return !config.physics.species[body.species].held();
  };
  if (!given.no_motion.empty() && !start.redraw_velocities &&
      std::ranges::any_of(given.bodies, is_free)) {
    initial.error("from", given.no_motion + "; initial.redraw_velocities = true draws new ones");
  }
  if (species_are_sound && top.diagnostics().count() == known_faults) {
    count_bodies(top, given, config);
    if (top.diagnostics().count() == known_faults) settle_sizes(top, given, config);
    if (start.lattice != Lattice::none && start.placed.empty())
      initial.error("lattice", "places the bodies itself, so it cannot go with given ones");
    check_lattice_regions(initial, config);
    for (const char* key : {"temperature", "rotational_temperature"}) {
      if (start.redraw_velocities || !start.placed.empty() || !initial.has(key)) continue;
      initial.warn(key, "has no effect on given bodies, unless initial.redraw_velocities = true");
    }
  }
  return given;
}

}  // namespace rotorgas
