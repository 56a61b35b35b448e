// The table [walls] and those of its faces, beside the keys of their laws.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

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

constexpr const char* curved_note = "box.container has one curved wall in its place, [walls.side]";
constexpr const char* turning_note =
    "is for the curved wall of a box.container, [walls.side]; a flat wall slides at its velocity";

/// Whether the key `cause` of [box] was chosen in a way that sets a key of `table` aside.
bool excuses(const Section& box, std::string_view cause, const Section& table,
             std::string_view key) {
  return (box.has(cause) ? box.place(cause) : SourceLocation{}).excuses(table.place(key));
}

void refuse_absent_wall(const Section& table, const Section& box, std::string_view cause,
                        const std::string& why) {
  const auto is_excused = [&](const std::string& key) { return excuses(box, cause, table, key); };
  if (!std::ranges::all_of(table.keys(), is_excused))
    table.error({}, "there is no such wall: " + why);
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
  const std::vector<std::string> face_keys = law_keys().names(wall_keys().names());
  const bool round = physics.box.round();
  // The other name of the curved wall's place.
  refuse_absent_wall(
      walls.section(round ? "x_low" : "side", face_keys), box, "container",
      round ? curved_note : R"(it is the curved wall of a box.container, such as "cylinder")");
  if (!round && common.angular_velocity != 0 &&
      !excuses(box, "container", walls, "angular_velocity"))
    walls.error("angular_velocity", turning_note);
  std::vector<Law> heirs;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    const Section table = walls.section(std::string(physics.wall_name(face)), face_keys);
    const InheritedLaw own_law = common_law.under(table, config);
    Wall own = read_wall(table, common, own_law, config);
    own_law.refuse_idle_keys(table, config);
    heirs.push_back(own_law.law);
    if (!physics.has_wall(face)) {
      if (physics.box.curves(face / 2)) {
        refuse_absent_wall(table, box, "container", curved_note);
      } else if (face / 2 < physics.box.dimensions) {
        refuse_absent_wall(table, box, "boundary",
                           fmt::format("box.boundary makes {} periodic", "xyz"[face / 2]));
      } else {
        refuse_absent_wall(table, box, "", "a plane has only x and y");
      }
      continue;
    }
    if (!(round && face == side_face) && std::exchange(own.angular_velocity, 0) != 0 &&
        table.has("angular_velocity") && !table.place("angular_velocity").from_start) {
      table.error("angular_velocity", turning_note);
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
