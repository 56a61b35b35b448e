#include "config/keys/size_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/given_bodies.hpp"
#include "config/values.hpp"

namespace rotorgas {
namespace {

using Kind = SizeSpread::Kind;

const value::Choice<Kind> kinds{
    {"uniform", Kind::uniform}, {"normal", Kind::normal}, {"lognormal", Kind::lognormal}};
const value::Choice<bool> masses{{"volume", false}, {"equal", true}};

/// Why a spread is too wide; empty if it is not.
std::string width_fault(const SizeSpread& spread) {
  if (spread.kind == Kind::lognormal) {
    return spread.width <= 1 ? ""
                             : "is at most 1, where a thousand bodies already span a factor of 240 "
                               "in size; the width is a share of the mean size";
  }
  const bool uniform = spread.kind == Kind::uniform;
  const double most = uniform ? 0.55 : 0.32;
  if (spread.width <= most) return {};
  return fmt::format(
      "gives scales down to {:.2g}, since a {} spread reaches {} widths below 1; the limit is {}, "
      "and kind = \"lognormal\" can be wider",
      1 - spread.width * (uniform ? std::sqrt(3.0) : 3), uniform ? "uniform" : "normal",
      uniform ? "1.73" : "3", most);
}

struct SpreadValue {
  static std::optional<SizeSpread> read(const Section& outer, const std::string& key,
                                        const Config& config) {
    if (outer.find(key)->kind != Node::Kind::table) {
      outer.error(key, R"(must be a table, such as { kind = "uniform", width = 0.1 })");
      return std::nullopt;
    }
    const Section table = outer.section(key, {"kind", "width", "mass"});
    SizeSpread spread{.equal_mass = masses.read(table, "mass", config).value_or(false)};
    if (!table.has("kind") && !table.has("width")) return spread;
    table.require("width", "give the standard deviation of the scales, whose mean is 1");
    spread.kind = kinds.read(table, "kind", config).value_or(Kind::uniform);
    spread.width = table.number("width", {0, limits::magnitude}).value_or(0);
    if (const std::string fault = width_fault(spread); !fault.empty()) {
      table.error("width", fault);
      spread.width = 0;
    }
    return spread;
  }

  static std::string text(const SizeSpread& spread, const Config& config) {
    std::vector<std::string> keys;
    if (spread.kind != Kind::given) {
      keys = {"kind = " + kinds.text(spread.kind, config), "width = " + real_text(spread.width)};
    }
    if (spread.equal_mass) keys.push_back("mass = " + masses.text(true, config));
    return list_text(keys, '{', '}');
  }
};

struct ScaleList {
  static std::optional<std::vector<double>> read(const Section& table, const std::string& key,
                                                 const Config&) {
    const Node& list = *table.find(key);
    if (list.kind != Node::Kind::list || list.children.empty()) {
      table.error(key, "must be a list with one number for each body, such as [0.9, 1.0, 1.1]");
      return std::nullopt;
    }
    return table.numbers(key, list.children.size(), {1 / limits::scale, limits::scale}, false);
  }

  static std::string text(const std::vector<double>& scales, const Config&) {
    std::vector<std::string> texts(scales.size());
    std::ranges::transform(scales, texts.begin(), real_text);
    return list_text(texts);
  }
};

// Each asks whether the config itself says so, and not the file that it starts from.
bool lists_scales(const Section& table) {
  return table.has("scales") && !table.place("scales").from_start;
}

bool states_width(const Section& table) {
  const Node* const spread = table.find("size_spread");
  const auto own = [&](const char* key) {
    return spread->find(key) != nullptr && !spread->find(key)->place.from_start;
  };
  return spread != nullptr && (own("kind") || own("width"));
}

bool all_one(const std::vector<double>& scales) {
  return std::ranges::all_of(scales, [](double scale) { return scale == 1; });
}

/// The first body whose given scale is not the one that `sizes` has for it, to the digits of a
/// file.
std::optional<std::size_t> first_difference(const std::vector<double>& given, const Sizes* sizes) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const double stated = sizes != nullptr ? sizes->scales[i] : 1;
    if (!(std::abs(given[i] - stated) <= 1e-6 * stated)) return i;
  }
  return std::nullopt;
}

/// The sizes of a species whose bodies were given with these scales. Its keys must be sound.
std::shared_ptr<const Sizes> agreed_sizes(const Section& table, std::vector<double> given,
                                          const char* source, const Config& config) {
  SpeciesEntry entry;
  Keys<SpeciesEntry>{size_spread_key(), scales_key()}.read_values(table, entry, config);
  const std::size_t dimensions = config.physics.box.dimensions;
  if (lists_scales(table)) entry.spread.kind = Kind::given;  // over a spread that the file has
  const bool drawn = entry.spread.kind != Kind::given;
  const bool by_user = lists_scales(table) || states_width(table);
  if (!drawn && entry.scales.size() != given.size()) {
    if (by_user) {
      table.error("scales", fmt::format("has {} numbers, but {} gives {} of this species",
                                        entry.scales.size(), source, given.size()));
    }
  } else {
    auto stated = stated_sizes(entry, given.size(), dimensions);
    const auto body = first_difference(given, stated.get());
    if (!body || all_one(given)) return stated;
    if (by_user) {
      table.error(drawn ? "size_spread" : "scales",
                  fmt::format("gives body {} of this species a scale of {:.7g}, but {} gives it "
                              "{:.7g}; leave out {}, and the bodies keep their own sizes",
                              *body + 1, stated ? stated->scales[*body] : 1, source, given[*body],
                              drawn ? "kind and width" : "this key"));
    }
  }
  if (all_one(given)) return nullptr;
  if (const auto [least, greatest] = std::ranges::minmax(given);
      least < 1 / limits::scale || greatest > limits::scale) {
    table.error({},
                fmt::format("{} gives its bodies scales from {:.3g} to {:.3g}, and the limits are "
                            "{:g} and {:g}; give the smallest or the largest a type of their own",
                            source, least, greatest, 1 / limits::scale, limits::scale));
  }
  return std::make_shared<Sizes>(std::move(given), entry.spread.equal_mass, dimensions);
}

}  // namespace

Key<SpeciesEntry> size_spread_key() {
  return {"size_spread", &SpeciesEntry::spread, SpreadValue{}, Role::physics};
}

Key<SpeciesEntry> scales_key() {
  return {"scales", &SpeciesEntry::scales, ScaleList{}, Role::physics};
}

std::shared_ptr<const Sizes> stated_sizes(const SpeciesEntry& entry, std::size_t count,
                                          std::size_t dimensions) {
  if (count == 0 || count > limits::sized_bodies) return nullptr;
  if (entry.spread.kind != Kind::given) {
    return entry.spread.width > 0 ? std::make_shared<Sizes>(entry.spread, count, dimensions)
                                  : nullptr;
  }
  if (entry.scales.size() != count || all_one(entry.scales)) return nullptr;
  return std::make_shared<Sizes>(entry.scales, entry.spread.equal_mass, dimensions);
}

void check_size_keys(const Section& table, const SpeciesEntry& entry, bool bodies_given) {
  const bool drawn = entry.spread.kind != Kind::given;
  const bool listed = lists_scales(table);
  if (drawn && listed && states_width(table)) {
    table.error("scales", "give either this or a size_spread with a width, not both");
  } else if (listed && !entry.scales.empty() && entry.scales.size() != entry.count &&
             table.has("count")) {
    table.error("scales",
                fmt::format("has {} numbers, and count is {}", entry.scales.size(), entry.count));
  } else if (entry.spread.width > 0 && entry.count > limits::sized_bodies) {
    table.error("size_spread", fmt::format("is for at most {} bodies", limits::sized_bodies));
  } else if (!drawn && !listed && !bodies_given && entry.spread.equal_mass) {
    table.error("size_spread", "needs a width, unless the bodies are given with their scales");
  }
}

void describe_sizes(const Sizes& sizes, SpeciesEntry& entry) {
  entry.spread = sizes.spread;
  if (sizes.spread.kind == Kind::given) entry.scales = sizes.scales;
}

void settle_sizes(const Section& top, GivenBodies& given, Config& config) {
  std::vector<Species>& species = config.physics.species;
  std::vector<std::vector<double>> scales(species.size());
  for (const Body& body : given.bodies) scales[body.species].push_back(body.scale);
  for (std::size_t s = 0; s < species.size(); ++s) {
    if (std::ranges::binary_search(config.initial.placed, s)) continue;
    const Section table = top.section("species", {}).section(species[s].name, {});
    species[s].sizes = agreed_sizes(table, std::move(scales[s]),
                                    top.has("body") ? "[[body]]" : "initial.from", config);
  }
  take_scales(config.physics, given);
}

}  // namespace rotorgas
