#include "config/keys/shape_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/values.hpp"
#include "model/shapes/cluster.hpp"

namespace rotorgas {
namespace {

/// Always three numbers, or two for a sphere in the plane z = 0.
struct SitePosition {
  static std::optional<Vec3> read(const Section& table, const std::string& key, const Config&) {
    const bool flat = table.find(key)->children.size() == 2;
    const auto parts = table.numbers(key, flat ? 2 : 3, any_component, false);
    if (!parts) return std::nullopt;
    return Vec3{(*parts)[0], (*parts)[1], flat ? 0 : (*parts)[2]};
  }
  static std::string text(Vec3 position, const Config&) {
    return list_text({real_text(position.x), real_text(position.y), real_text(position.z)});
  }
};

/// Moments, or a tensor, whose products of inertia may be negative.
struct InertiaValue {
  static std::optional<std::vector<double>> read(const Section& table, const std::string& key,
                                                 const Config& config) {
    const std::vector<Node>& parts = table.find(key)->children;
    if (!parts.empty() && parts[0].kind == Node::Kind::list) {
      return table.matrix(key, 3, {-moment_or_zero.most, moment_or_zero.most});
    }
    return value::Numbers{moment_or_zero, parts.size() == 3 ? 3U : 2U}.read(table, key, config);
  }
  static std::string text(const std::vector<double>& numbers, const Config& config) {
    return value::Numbers{moment_or_zero, 2, 3}.text(numbers, config);
  }
};

value::Tables<Site> sphere_list() {
  const KeyOptions<Site> written{.always_written = true};
  return {{{"position",
            &Site::position,
            SitePosition{},
            Role::physics,
            {.always_written = true, .required = "give the sphere's centre as [x, y, z]"}},
           {"radius", &Site::radius, value::Number{positive_quantity}, Role::physics, written},
           {"mass", &Site::mass, value::Number{positive_quantity}, Role::physics, written}}};
}

const value::Choice<bool> end_names{{"solid", true}, {"point", false}};

void read_shape_key(const ShapeKey& key, const Section& table, Design& design,
                    const Config& config) {
  using enum ShapeKey::Form;
  if (key.form == ends) {
    design.solid = end_names.read(table, key.name, config).value_or(true);
  } else if (key.form == spheres) {
    const auto list = sphere_list().read(table, key.name, config);
    if (list) design.values[key.name] = sphere_values(*list);
  } else if (key.form == each_end) {
    const auto both = table.numbers(key.name, 2, positive_quantity, true);
    if (both) design.values[key.name] = {both->front(), both->back()};
  } else {
    const auto one =
        table.number(key.name, key.form == size ? positive_quantity : quantity_or_zero);
    if (one) design.values[key.name] = {*one};
  }
}

std::string shape_key_text(const ShapeKey& key, const Design& design, const Config& config) {
  using enum ShapeKey::Form;
  const std::vector<double>& numbers = design.values.at(key.name);
  if (key.form == ends) return end_names.text(design.solid, config);
  if (key.form == spheres) return sphere_list().text(spheres_of(numbers), config);
  return numbers.front() == numbers.back() ? real_text(numbers[0])
                                           : value::Numbers{}.text(numbers, config);
}

/// `first` is the key of that name in the first shape to have one.
Key<SpeciesEntry> shape_key(const ShapeKey& first) {
  const auto read = [&first](const Section& table, SpeciesEntry& entry, const Config& config) {
    const ShapeKey* const own = shape_kind(entry.design.kind).key(first.name);
    Design unused;  // another shape's key is still checked
    read_shape_key(own != nullptr ? *own : first, table, own != nullptr ? entry.design : unused,
                   config);
  };
  const auto write = [&first](const SpeciesEntry& entry, const Config& config) {
    const ShapeKey* const own = shape_kind(entry.design.kind).key(first.name);
    return own != nullptr ? std::optional(shape_key_text(*own, entry.design, config))
                          : std::nullopt;
  };
  return {first.name, read, write, Role::physics, {.always_written = true}};
}

/// "a, b and c".
std::string listed(const std::vector<std::string>& words, const char* last) {
  std::string text = words[0];
  for (std::size_t k = 1; k < words.size(); ++k)
    text += (k + 1 < words.size() ? ", " : last) + words[k];
  return text;
}

}  // namespace

std::vector<Key<SpeciesEntry>> shape_keys() {
  std::vector<Key<SpeciesEntry>> keys;
  for (const ShapeKind& kind : shape_kinds()) {
    auto next = keys.end();
    for (std::size_t k = kind.keys.size(); k-- > 0;) {
      const auto known = std::ranges::find(keys, kind.keys[k].name, &Key<SpeciesEntry>::name);
      next = known != keys.end() ? known : keys.insert(next, shape_key(kind.keys[k]));
    }
  }
  return keys;
}

Key<SpeciesEntry> kind_key() {
  std::vector<std::string> names;
  std::vector<std::string> quoted;
  for (const ShapeKind& kind : shape_kinds()) {
    names.push_back(kind.name);
    quoted.push_back(in_quotes(kind.name));
  }
  return {"shape",
          [names](const Section& table, SpeciesEntry& entry, const Config&) {
            const auto chosen = table.choice("shape", names);
            entry.has_shape = chosen.has_value();
            if (chosen) entry.design.kind = names[*chosen];
          },
          [](const SpeciesEntry& entry, const Config&) { return in_quotes(entry.design.kind); },
          Role::physics,
          {.always_written = true, .required = "give " + listed(quoted, " or ")}};
}

Key<SpeciesEntry> inertia_key() {
  const auto field = [](auto& entry) -> auto& { return entry.design.inertia; };
  return {"inertia", field, InertiaValue{}, Role::physics};
}

void refuse_other_shapes(const Section& table, const Design& design) {
  const ShapeKind& own = shape_kind(design.kind);
  for (const std::string& name : table.keys()) {
    std::vector<std::string> owners;
    for (const ShapeKind& kind : shape_kinds()) {
      if (kind.key(name) != nullptr) owners.push_back(kind.name + 's');
    }
    if (owners.empty() || own.key(name) != nullptr || table.place(name).from_start) continue;
    std::vector<std::string> instead(own.keys.size());
    std::ranges::transform(own.keys, instead.begin(), &ShapeKey::name);
    table.error(name, fmt::format("is for {}; a {} has {}", listed(owners, " and "), own.name,
                                  instead.empty() ? "no sizes" : listed(instead, " and ")));
  }
}

}  // namespace rotorgas
