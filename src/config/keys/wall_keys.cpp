// The table [walls] and those of its faces, beside the keys of their laws.

#include <fmt/core.h>

#include <algorithm>

#include "config/keys/law_keys.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "model/boundary.hpp"

namespace rotorgas {
namespace {

/// A face inherits each of these from [walls].
const Keys<Wall>& wall_keys() {
  static const Keys<Wall> keys{
      {"temperature", &Wall::temperature, value::NumberOrNone{positive_quantity}, Role::physics},
      {"amplitude", &Wall::amplitude, value::Number{quantity_or_zero}, Role::physics},
      {"frequency", &Wall::frequency, value::Number{duration_or_zero}, Role::physics},
      {"phase", &Wall::phase, value::Number{{-1e6, 1e6}}, Role::physics},
      {"velocity", &Wall::velocity, value::Vector{any_component}, Role::physics},
      {"angular_velocity", &Wall::angular_velocity, value::Number{any_component}, Role::physics},
  };
  return keys;
}

/// `wall` with the keys of `table` laid over it, and the law that is `given` there.
Wall read_wall(const Section& table, Wall wall, const InheritedLaw& given, const Config& config) {
  wall.law = given.used(config);
  wall_keys().read(table, wall, config);
  if (table.has("temperature") && wall.temperature && wall.law.kind != LawKind::sticky &&
      !wall.law.elastic()) {
    table.warn("temperature",
               "a thermal wall redraws the contact velocity, so restitution and friction do not "
               "apply to it");
  }
  return wall;
}

ResolvedTable resolved_wall(std::string name, const Wall& wall, const Config& config) {
  ResolvedTable table{std::move(name)};
  law_keys().write(table, wall.law, config);
  wall_keys().write(table, wall, config);
  return table;
}

}  // namespace

void read_walls(const Section& top, Config& config) {
  Physics& physics = config.physics;
  std::vector<std::string> names = law_keys().names({face_names.begin(), face_names.end()});
  names.emplace_back("side");
  for (const Key<Wall>& key : wall_keys().entries) names.push_back(key.name);
  const Section walls = top.section("walls", names);
  const InheritedLaw common_law = InheritedLaw{}.under(walls, config);
  const Wall common = read_wall(walls, {}, common_law, config);
  const Section box = top.section("box", {});
  std::vector<Law> heirs;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    const Section table =
        walls.section(std::string(physics.wall_name(face)), law_keys().names(wall_keys().names()));
    const InheritedLaw own_law = common_law.under(table, config);
    const Wall own = read_wall(table, common, own_law, config);
    own_law.refuse_idle_keys(table, config);
    heirs.push_back(own_law.law);
    if (!physics.has_wall(face)) {
      const bool in_space = face / 2 < physics.box.dimensions;
      const SourceLocation boundary =
          in_space && box.has("boundary") ? box.place("boundary") : SourceLocation{};
      const auto is_excused = [&](const std::string& key) {
        return boundary.excuses(table.place(key));
      };
      if (!std::ranges::all_of(table.keys(), is_excused)) {
        table.error({}, in_space
                            ? fmt::format("there is no such wall: box.boundary makes {} periodic",
                                          "xyz"[face / 2])
                            : "there is no such wall: a plane has only x and y");
      }
      continue;
    }
    Wall& wall = physics.walls[face] = own;
    if (!wall.temperature) continue;
    if (wall.law.kind == LawKind::sticky) {
      (table.has("temperature") || table.has("law") ? table : walls)
          .error("temperature",
                 R"(a thermal wall cannot be sticky; use law = "smooth" or "rough")");
    }
    wall.law = {.kind = wall.law.grips() ? LawKind::rough : LawKind::smooth};
  }
  common_law.refuse_idle_keys(walls, config, heirs);
  const bool plain =
      resolved_wall("", common, config).lines() == resolved_wall("", {}, config).lines();
  if (!plain && std::ranges::count(physics.box.periodic, true) == 3) {
    walls.warn({}, "has no effect, since every axis is periodic");
  }
}

void write_walls(ResolvedTables& tables, const Config& config) {
  ResolvedTables faces;
  for (const Boundary& wall : boundaries(config.physics)) {
    faces.push_back(resolved_wall("walls." + wall.name, wall, config));
  }
  const auto like_first = [&](const ResolvedTable& face) {
    return face.lines() == faces[0].lines();
  };
  if (!faces.empty() && std::ranges::all_of(faces, like_first)) {
    faces.resize(1);
    faces[0].name = "walls";
  }
  tables.insert(tables.end(), faces.begin(), faces.end());
}

}  // namespace rotorgas
