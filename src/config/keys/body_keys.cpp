// The list [[body]].

#include <fmt/core.h>

#include "config/reading.hpp"
#include "config/values.hpp"
#include "model/start_digest.hpp"

namespace rotorgas {
namespace {

/// How many periodic boxes a body has crossed along each axis.
struct ImageCounts {
  static std::optional<std::array<std::int64_t, 3>> read(const Section& table,
                                                         const std::string& key,
                                                         const Config& config) {
    const auto counts = value::Vector{{-0x1p52, 0x1p52}}.read(table, key, config);
    if (!counts) return std::nullopt;
    std::array<std::int64_t, 3> image{};
    for (std::size_t k = 0; k < 3; ++k) {
      image[k] = static_cast<std::int64_t>((*counts)[k]);
      if (static_cast<double>(image[k]) != (*counts)[k]) table.error(key, "must be whole");
    }
    return image;
  }
  static std::string text(const std::array<std::int64_t, 3>& image, const Config& config) {
    std::vector<std::string> counts(vector_size(config));
    for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = std::to_string(image[k]);
    return list_text(counts);
  }
};

/// The index of a species, given by its name.
struct SpeciesName {
  static std::optional<std::size_t> read(const Section& table, const std::string& key,
                                         const Config& config) {
    const auto name = table.text(key);
    return name ? species_named(*name, config.physics, table, key) : std::nullopt;
  }
  static std::string text(std::size_t index, const Config& config) {
    return in_quotes(config.physics.species[index].name);
  }
};

struct QuaternionValue {
  static std::optional<Quaternion> read(const Section& table, const std::string& key,
                                        const Config&) {
    const auto parts = table.numbers(key, 4, any_component, false);
    if (!parts) return std::nullopt;
    return Quaternion{(*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3]};
  }
  static std::string text(const Quaternion& turn, const Config&) {
    return list_text(
        {real_text(turn[0]), real_text(turn[1]), real_text(turn[2]), real_text(turn[3])});
  }
};

bool has_orientation(const Body& body, const Config& config) {
  return config.physics.species[body.species].has_frame();
}

bool has_axis(const Body& body, const Config& config) {
  return config.physics.species[body.species].has_axis() && !has_orientation(body, config);
}

void read_scale(const Section& table, GivenBody& body, const Config&) {
  body.scale = table.number("scale", {1 / limits::scale, limits::scale}).value_or(1);
}

const Keys<GivenBody>& body_keys() {
  static const Keys<GivenBody> keys{
      {"species", &Body::species, SpeciesName{}, Role::physics, {.always_written = true}},
      {"position",
       &Body::position,
       value::Vector{any_component},
       Role::physics,
       {.always_written = true, .required = "give the centre of mass as [x, y, z]"}},
      {"velocity",
       &Body::velocity,
       value::Vector{any_component},
       Role::physics,
       {.always_written = true}},
      {"axis",
       &Body::axis,
       value::Vector{any_component},
       Role::physics,
       {.always_written = true, .applies = has_axis}},
      {"orientation",
       &GivenBody::orientation,
       QuaternionValue{},
       Role::physics,
       {.always_written = true,
        .applies = has_orientation,
        .otherwise = "is for clusters; a rotor or capsule has an axis"}},
      {"angular_velocity",
       &Body::angular_velocity,
       value::Spin{},
       Role::physics,
       {.always_written = true}},
      // A resolved config has these with the species.
      {"scale", read_scale, nullptr, Role::physics},
      {"image", &Body::image, ImageCounts{}, Role::physics, {.written_before = "velocity"}},
  };
  return keys;
}

}  // namespace

GivenBodies read_listed_bodies(const Section& top, const Config& config) {
  const std::vector<Species>& species = config.physics.species;
  const std::vector<std::string> names = body_keys().names();
  GivenBodies given{.origin = top.diagnostics().origin()};
  for (const Node* node : top.tables("body")) {
    if (top.diagnostics().full()) break;
    const std::size_t known_faults = top.diagnostics().count();
    const Section table(node, "body", names, top.diagnostics());
    GivenBody body;
    body_keys().read_values(table, body, config);
    if (species.size() != 1) table.require("species", "say which species this body is");
    if (top.diagnostics().count() > known_faults || species.empty()) continue;
    body_keys().refuse_idle(table, body, config);
    if (has_axis(body, config)) {
      table.require("axis", fmt::format("a {} needs the direction from its second end to its first",
                                        species[body.species].shape->design.kind));
    } else if (has_orientation(body, config) && table.has("axis")) {
      table.error("axis", fmt::format("a {} has orientation = [w, x, y, z] instead",
                                      species[body.species].shape->design.kind));
    }
    const auto spin = config.initial.fixed_spins.find(body.species);
    if (spin != config.initial.fixed_spins.end() && !table.has("angular_velocity"))
      body.angular_velocity = spin->second;
    given.bodies.push_back(body);
    given.lines.push_back(table.place().line);
  }
  return given;
}

void write_listed_bodies(ResolvedTables& tables, const Config& config) {
  if (config.initial.from) return;
  for (std::size_t i = 0; i < config.initial.bodies.size(); ++i) {
    tables.push_back({"body", i});
    body_keys().write(tables.back(), {config.initial.bodies[i], written_orientation(config, i)},
                      config);
  }
}

}  // namespace rotorgas
