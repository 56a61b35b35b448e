#include "rotorgas/setup/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "rotorgas/model/errors.hpp"
#include "setup/digest.hpp"
#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

/// One swept key and its values.
struct SweptKey {
  std::vector<std::string> parts;
  Node values;
};

/// Takes both `"box.size" = [...]` and `box.size = [...]`, which TOML reads as nested tables.
void gather_swept_keys(const Node& table, const std::vector<std::string>& prefix,
                       std::vector<SweptKey>& swept, Faults& faults) {
  for (const Node& child : table.children) {
    std::vector<std::string> parts = prefix.empty() ? key_parts(child.key) : prefix;
    if (!prefix.empty()) parts.push_back(child.key);
    const auto refuse = [&](const char* message) {
      faults.error(child.place, "sweep." + excerpt(dotted_key(parts)), message);
    };
    if (parts.empty() || parts[0] == "sweep" || parts[0] == "ensemble" || parts[0] == "stream") {
      refuse("is not a key that can be swept");
    } else if (child.kind == Node::Kind::table) {
      gather_swept_keys(child, parts, swept, faults);
    } else if (child.kind == Node::Kind::list && child.children.empty()) {
      refuse("needs at least one value");
    } else if (swept.size() >= 100 || std::ranges::count(swept, parts, &SweptKey::parts) > 0) {
      refuse("is swept twice, or is one of more than 100 keys");
    } else if (child.kind == Node::Kind::list) {
      swept.push_back({parts, child});
    } else {
      swept.push_back(
          {parts, {.kind = Node::Kind::list, .place = child.place, .children = {child}}});
    }
  }
}

Parameter as_parameter(const SweptKey& swept, Node value) {
  if (const auto number = parse_number(value.text)) {
    value = {.kind = Node::Kind::number, .number = *number};
  }
  Parameter parameter{dotted_key(swept.parts), value_text(value), value_text(value)};
  if (value.kind == Node::Kind::number) parameter.value = value.number;
  if (value.kind == Node::Kind::boolean) parameter.value = value.number != 0;
  if (value.kind == Node::Kind::text) parameter.value = value.text;
  return parameter;
}

/// Swept keys that are not physics tell points apart, though those share their trajectories.
void name_point(SweepPoint& point) {
  point.physics_digest = Digest().add(physics_text(point.config)).value();
  std::set<std::string> others;
  for (const Parameter& parameter : point.parameters) {
    const std::string table = parameter.key.substr(0, parameter.key.find('.'));
    if (table == "run" || table == "output" || table == "observe") {
      others.insert(parameter.key + '=' + parameter.toml);
    }
  }
  Digest digest;
  digest.add(point.physics_digest);
  for (const std::string& setting : others) digest.add(setting);
  point.id = fmt::format("{:016x}", digest.value());
}

std::string point_text(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", parameter.key, parameter.toml);
  }
  return text;
}

}  // namespace

/// The config without its [sweep].
struct Sweep::Source {
  Node base;
  std::filesystem::path origin;

  /// Later parameters are laid over earlier ones. `places` are theirs in the file, if known.
  Config config_at(const std::vector<Parameter>& parameters, const std::vector<Place>& places,
                   Faults faults) const {
    Node root = base;
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      const Place place{k < places.size() ? places[k].line : 0, true};
      const std::vector<std::string> parts = key_parts(parameters[k].key);
      if (parts.empty()) faults.error(place, parameters[k].key, "is not a key that can be swept");
      if (!parts.empty()) assign(root, parts, parse_value(parameters[k].toml), place, faults);
    }
    return read_config(root, origin.parent_path(), Use::ensemble, faults);
  }
};

std::uint64_t SweepPoint::stream(std::size_t replica) const {
  return Digest().add(physics_digest).add(replica).value();
}

Sweep Sweep::load(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse(read_bytes(file, limits::config_bytes), file, overrides);
}

Sweep Sweep::parse(std::string_view text, const std::filesystem::path& origin,
                   const std::vector<std::string>& overrides) {
  Faults faults(origin.string());
  Node root = read_document(text, overrides, faults);
  const Section top(&root, "", {}, faults);
  Sweep sweep;
  sweep.replicas_ =
      top.section("ensemble", {}).integer("replicas", 1, limits::ensemble_runs).value_or(1);
  std::vector<SweptKey> swept;
  if (!top.section("sweep", {}).empty()) gather_swept_keys(*top.find("sweep"), {}, swept, faults);
  sweep.declared_ = sweep.replicas_ > 1 || !swept.empty();
  double count = 1;
  for (const SweptKey& key : swept) count *= static_cast<double>(key.values.children.size());
  if (count > limits::sweep_points || count * sweep.replicas_ > limits::ensemble_runs) {
    top.error("sweep",
              fmt::format("{:g} points of {} replicas are beyond the limits of {} points "
                          "and {} runs",
                          count, sweep.replicas_, limits::sweep_points, limits::ensemble_runs));
    faults.raise();
  }
  root.erase("sweep");
  sweep.source_ = std::make_shared<Source>(Source{std::move(root), origin});

  std::map<std::string, std::size_t> known;
  const auto warn = [&](const std::string& warning) {
    if (sweep.warnings_.size() < 20 && std::ranges::count(sweep.warnings_, warning) == 0) {
      sweep.warnings_.push_back(warning);
    }
  };
  for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
    SweepPoint point;
    std::vector<Place> places;
    auto stride = static_cast<std::size_t>(count);
    for (const SweptKey& key : swept) {
      stride /= key.values.children.size();
      const Node& value = key.values.children[index / stride % key.values.children.size()];
      point.parameters.push_back(as_parameter(key, value));
      places.push_back(value.place);
    }
    try {
      point.config = sweep.source_->config_at(point.parameters, places, faults);
    } catch (const InputError& error) {
      if (swept.empty()) throw;
      throw InputError(
          fmt::format("{}\n  (at the point {})", error.what(), point_text(point.parameters)));
    }
    name_point(point);
    for (const std::string& warning : point.config.warnings) warn(warning);
    if (sweep.replicas_ > 1 && !point.config.initial.thermal() &&
        !point.config.physics.hottest_bath()) {
      warn(
          "all replicas are the same run, since nothing in them is random; set "
          "initial.redraw_velocities = true");
    }
    if (const auto [twin, fresh] = known.emplace(point.id, sweep.points_.size()); fresh) {
      sweep.points_.push_back(std::move(point));
    } else {
      warn(fmt::format("the point {} is the same as {}, and is run once",
                       point_text(point.parameters),
                       point_text(sweep.points_[twin->second].parameters)));
    }
  }
  return sweep;
}

std::optional<Difference> Sweep::foreign_physics(
    const Config& earlier, const std::vector<Parameter>& its_parameters) const {
  const auto physical_difference = [&](const Config& config) -> std::optional<Difference> {
    for (const Difference& difference : differences(earlier, config)) {
      if (difference.physical && difference.key != "stream") return difference;
    }
    return std::nullopt;
  };
  const std::uint64_t digest = Digest().add(physics_text(earlier)).value();
  if (std::ranges::count(points_, digest, &SweepPoint::physics_digest) > 0) return std::nullopt;

  // The earlier point is no longer swept. Would this config give it, if it were? Keys that are
  // swept only now may have had any of their values.
  std::optional<Difference> nearest;
  std::set<std::string> tried;
  for (const SweepPoint& point : points_) {
    std::vector<Parameter> parameters = point.parameters;
    std::erase_if(parameters, [&](const Parameter& parameter) {
      return std::ranges::count(its_parameters, parameter.key, &Parameter::key) > 0;
    });
    if (!tried.insert(point_text(parameters)).second) continue;
    parameters.insert(parameters.end(), its_parameters.begin(), its_parameters.end());
    try {
      const auto difference = physical_difference(source_->config_at(parameters, {}, Faults("")));
      if (!difference) return std::nullopt;
      if (!nearest) nearest = difference;
    } catch (const InputError&) {
      if (!nearest) nearest = physical_difference(point.config);
    }
  }
  return nearest;
}

}  // namespace rotorgas
