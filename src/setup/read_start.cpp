// The table [initial] and the list [[body]].

#include <fmt/core.h>

#include <fstream>
#include <limits>

#include "rotorgas/model/errors.hpp"
#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

GivenBodies read_listed_bodies(const Section& top, const Physics& physics) {
  const std::vector<std::string> keys{"species", "position",         "velocity",
                                      "axis",    "angular_velocity", "image"};
  GivenBodies given{.origin = top.faults().origin()};
  for (const Node* node : top.tables("body")) {
    if (top.faults().full()) break;
    const std::size_t known_faults = top.faults().count();
    const Section table(node, "body", keys, top.faults());
    const auto vector = [&](const char* key, Range range) {
      const auto values = table.numbers(key, 3, range, false);
      return values ? Vec3{(*values)[0], (*values)[1], (*values)[2]} : Vec3{};
    };
    Body body{.position = vector("position", any_component),
              .velocity = vector("velocity", any_component),
              .angular_velocity = vector("angular_velocity", any_component),
              .axis = vector("axis", any_component)};
    const Vec3 image = vector("image", {-0x1p52, 0x1p52});
    for (std::size_t k = 0; k < 3; ++k) {
      body.image[k] = static_cast<std::int64_t>(image[k]);
      if (static_cast<double>(body.image[k]) != image[k]) table.error("image", "must be whole");
    }
    table.require("position", "give the centre of mass as [x, y, z]");
    if (physics.species.size() != 1) table.require("species", "say which species this body is");
    if (const auto name = table.text("species")) {
      body.species = species_named(*name, physics, table, "species").value_or(0);
    }
    if (top.faults().count() > known_faults || physics.species.empty()) continue;
    if (physics.species[body.species].shape == Shape::rotor) {
      table.require("axis", "a rotor needs the direction from its second end to its first");
    }
    given.bodies.push_back(body);
    given.lines.push_back(table.place().line);
  }
  return given;
}

/// Goes by the content, since people name their files as they like. A job that has not finished
/// has no file of its own name yet.
bool is_run_file(const std::filesystem::path& file) {
  std::error_code unknown;
  if (file.extension() == ".h5md") return true;
  if (!std::filesystem::is_regular_file(file, unknown)) return false;
  std::string signature(4, ' ');
  std::ifstream(file, std::ios::binary).read(signature.data(), 4);
  return signature == "\x89HDF";
}

GivenBodies read_bodies_from(const Section& initial, const std::filesystem::path& file,
                             const Physics& physics) {
  try {
    if (is_run_file(file)) return read_last_frame(file, physics.species);
    return parse_body_table(read_bytes(file, limits::table_bytes), file.string(), physics.species);
  } catch (const InputError& error) {
    initial.error("from", error.what());
    return {};
  }
}

void count_bodies(const Section& top, const GivenBodies& given, Physics& physics) {
  std::vector<std::size_t> counts(physics.species.size());
  for (const Body& body : given.bodies) ++counts[body.species];
  for (std::size_t s = 0; s < counts.size(); ++s) {
    Species& kind = physics.species[s];
    const Section table = top.section("species", {}).section(kind.name, {});
    if (table.has("count") && kind.count != counts[s]) {
      table.error("count",
                  fmt::format("is {}, but {} gives {} of this species; leave count out", kind.count,
                              top.has("body") ? "[[body]]" : "initial.from", counts[s]));
    }
    kind.count = counts[s];
  }
}

}  // namespace

GivenBodies read_start(const Section& top, const Section& initial,
                       const std::filesystem::path& folder, Use use, bool species_are_sound,
                       Config& config) {
  InitialConfig& start = config.initial;
  const std::size_t known_faults = top.faults().count();
  start.equal_speeds = initial.choice("velocities", {"maxwell", "equal-speed"}) == 1;
  start.from_digest =
      initial.integer("from_digest", 0, std::numeric_limits<std::int64_t>::max()).value_or(0);
  const bool redraw = initial.flag("redraw_velocities").value_or(false);
  if (!top.has("body") && !initial.has("from")) return {};
  start.redraw_velocities = redraw;
  if (top.has("body") && initial.has("from")) {
    initial.error("from", "give the bodies either here or with [[body]], not both");
  }
  for (const char* key : {"temperature", "rotational_temperature"}) {
    if (redraw || !initial.has(key)) continue;
    initial.warn(key, "has no effect on given bodies, unless initial.redraw_velocities = true");
  }

  GivenBodies given = read_listed_bodies(top, config.physics);
  if (const auto name = initial.text("from")) {
    std::error_code unknown;
    // A path on the command line starts where the user is, if there is such a file.
    const bool typed = initial.on_top("from") && initial.place("from").line == 0;
    const std::filesystem::path file = typed && std::filesystem::exists(*name, unknown)
                                           ? std::filesystem::path(*name)
                                           : folder / *name;
    start.from = std::filesystem::absolute(file, unknown).lexically_normal();
    if (use == Use::stored || !species_are_sound) return {};
    given = read_bodies_from(initial, file, config.physics);
  }
  if (!given.has_velocities && !redraw) {
    initial.error("from",
                  "the table has no columns vx, vy and vz; add them, or set "
                  "initial.redraw_velocities = true");
  }
  if (species_are_sound && top.faults().count() == known_faults)
    count_bodies(top, given, config.physics);
  return given;
}

}  // namespace rotorgas
