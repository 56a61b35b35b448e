#include "rotorgas/ensemble/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/earlier_replicas.hpp"
#include "config/target.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/sweep_source.hpp"
#include "input/text.hpp"
#include "numerics/digest.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// Fewer give too rough a spread to plan by.
constexpr std::size_t least_target_replicas = 10;
constexpr std::size_t default_max_replicas = 1000;

/// ensemble.target and its limit. It raises the `replicas` to those that a target starts with.
Target read_target(const Section& table, EnsembleConfig& ensemble) {
  Target target{read_wanted_errors(table)};
  if (target.errors.empty()) {
    if (ensemble.max_replicas) table.warn("max_replicas", "has no effect without ensemble.target");
    return target;
  }
  ensemble.replicas = std::max(ensemble.replicas, least_target_replicas);
  target.max_replicas =
      ensemble.max_replicas.value_or(std::max(default_max_replicas, ensemble.replicas));
  if (target.max_replicas < ensemble.replicas) {
    table.error("max_replicas", fmt::format("must be at least the {} that the target starts with",
                                            ensemble.replicas));
  }
  return target;
}

Parameter as_parameter(const std::vector<std::string>& key, Node value) {
  if (const auto number = parse_number(value.text)) {
    value = {.kind = Node::Kind::number, .number = *number};
  }
  Parameter parameter{dotted_key(key), value_text(value), value_text(value)};
  if (value.kind == Node::Kind::number) parameter.value = value.number;
  if (value.kind == Node::Kind::boolean) parameter.value = value.number != 0;
  if (value.kind == Node::Kind::text) parameter.value = value.text;
  return parameter;
}

/// Whether a parameter is this key, an item of it, or a whole table that holds it.
bool sets(const Parameter& parameter, const ResolvedKey& entry) {
  return (parameter.key + '.').starts_with(entry.key + '.') ||
         (entry.value && entry.key.starts_with(parameter.key + '.'));
}

}  // namespace

/// Swept keys that are not physics tell points apart, though those share their trajectories.
void name_point(SweepPoint& point) {
  point.physics_digest = Digest().add(physics_text(point.config)).value();
  std::set<std::string> others;
  for (const ResolvedKey& entry : dotted_keys(point.config)) {
    if (entry.role == Role::physics || entry.role == Role::source) continue;
    for (const Parameter& parameter : point.parameters) {
      if (sets(parameter, entry)) others.insert(parameter.key + '=' + parameter.toml);
    }
  }
  Digest digest;
  digest.add(point.physics_digest);
  for (const std::string& setting : others) digest.add(setting);
  point.id = fmt::format("{:016x}", digest.value());
}

Config SweepSource::config_at(const std::vector<Parameter>& parameters, const KeyFilter& inherited,
                              Diagnostics diagnostics,
                              const std::vector<SourceLocation>& places) const {
  Node root = base;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const SourceLocation place{k < places.size() ? places[k].line : 0, true, true};
    const std::vector<std::string> parts = key_parts(parameters[k].key);
    if (parts.empty())
      diagnostics.error(place, parameters[k].key, "is not a key that can be swept");
    if (!parts.empty()) assign(root, parts, parse_value(parameters[k].toml), place, diagnostics);
  }
  return read_config(std::move(root), origin.parent_path(), Use::ensemble, diagnostics,
                     Ending::required, inherited);
}

std::uint64_t SweepPoint::stream(std::size_t replica) const {
  return Digest().add(physics_digest).add(replica).value();
}

const std::string& Sweep::text() const { return source_->text; }

Sweep Sweep::load(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse(read_bytes(file, limits::config_bytes), file, overrides);
}

Sweep Sweep::parse(std::string_view text, const std::filesystem::path& origin,
                   const std::vector<std::string>& overrides) {
  Diagnostics diagnostics(origin.string());
  Node root = read_document(text, overrides, diagnostics);
  const Section top(&root, "", {}, diagnostics);
  Sweep sweep;
  EnsembleConfig ensemble;
  Diagnostics repeated("");  // reading a point finds the same faults
  ensemble_keys().read(Section(&root, "", {}, repeated).section("ensemble", {}), ensemble, {});
  sweep.target_ = read_target(top.section("ensemble", {}), ensemble);
  sweep.replicas_ = ensemble.replicas;
  sweep.run_files_ = ensemble.run_files;
  const std::vector<SweepAxis> swept = read_sweep_axes(root, diagnostics);
  sweep.declared_ = sweep.replicas_ > 1 || !swept.empty();
  double count = 1;
  for (const SweepAxis& axis : swept) count *= static_cast<double>(axis.rows.size());
  const std::size_t most_replicas = std::max(sweep.replicas_, sweep.target_.max_replicas);
  if (count > limits::sweep_points ||
      count * static_cast<double>(most_replicas) > limits::ensemble_runs) {
    top.error("sweep",
              fmt::format("{:g} points of {} replicas are beyond the limits of {} points "
                          "and {} runs",
                          count, most_replicas, limits::sweep_points, limits::ensemble_runs));
    diagnostics.raise();
  }
  top.section("sweep", {});  // refuses one that is no table
  root.erase("sweep");
  sweep.source_ =
      std::make_shared<SweepSource>(SweepSource{std::move(root), origin, std::string(text)});

  std::map<std::string, std::size_t> known;
  const auto warn = [&](const std::string& warning) {
    if (sweep.warnings_.size() < 20 && std::ranges::count(sweep.warnings_, warning) == 0) {
      sweep.warnings_.push_back(warning);
    }
  };
  for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
    SweepPoint point;
    std::vector<SourceLocation> places;
    auto stride = static_cast<std::size_t>(count);
    for (const SweepAxis& axis : swept) {
      stride /= axis.rows.size();
      const std::vector<Node>& row = axis.rows[index / stride % axis.rows.size()];
      for (std::size_t k = 0; k < row.size(); ++k) {
        point.parameters.push_back(as_parameter(axis.keys[k], row[k]));
        places.push_back(row[k].place);
      }
    }
    try {
      point.config = sweep.source_->config_at(point.parameters, {}, diagnostics, places);
    } catch (const InputError& error) {
      if (swept.empty()) throw;
      throw InputError(
          fmt::format("{}\n  (at the point {})", error.what(), parameters_text(point.parameters)));
    }
    name_point(point);
    for (const std::string& warning : point.config.warnings) warn(warning);
    if (sweep.replicas_ > 1 && !point.config.initial.thermal() &&
        point.config.initial.from_point.empty() && !point.config.physics.hottest_bath() &&
        !point.config.physics.has_noise()) {
      warn(
          "all replicas are the same run, since nothing in them is random; set "
          "initial.redraw_velocities = true");
    }
    if (const auto [twin, fresh] = known.emplace(point.id, sweep.points_.size()); fresh) {
      sweep.points_.push_back(std::move(point));
    } else {
      warn(fmt::format("the point {} is the same as {}, and is run once",
                       parameters_text(point.parameters),
                       parameters_text(sweep.points_[twin->second].parameters)));
    }
  }
  return sweep;
}

std::optional<Difference> foreign_physics(const Sweep& sweep, const SweepPoint& earlier) {
  const auto physical_difference = [&](Config config) -> std::optional<Difference> {
    if (!earlier.config.initial.own_boxes) forgo_own_boxes(config);
    const bool picks_rate = config.physics.thermostat && config.physics.thermostat->automatic_rate;
    for (const Difference& difference : differences(earlier.config, config)) {
      if (picks_rate && difference.key == "thermostat.rate") continue;  // it follows from the rest
      if (difference.role == Role::physics && difference.key != "stream") return difference;
    }
    return std::nullopt;
  };
  const std::uint64_t digest = Digest().add(physics_text(earlier.config)).value();
  if (std::ranges::count(sweep.points(), digest, &SweepPoint::physics_digest) > 0)
    return std::nullopt;

  // The earlier point is no longer swept. Would this config give it, if it were? Keys that are
  // swept only now may have had any of their values.
  std::optional<Difference> nearest;
  std::set<std::string> tried;
  for (const SweepPoint& point : sweep.points()) {
    std::vector<Parameter> parameters = point.parameters;
    std::erase_if(parameters, [&](const Parameter& parameter) {
      return std::ranges::count(earlier.parameters, parameter.key, &Parameter::key) > 0;
    });
    if (!tried.insert(parameters_text(parameters)).second) continue;
    parameters.insert(parameters.end(), earlier.parameters.begin(), earlier.parameters.end());
    try {
      const auto difference = physical_difference(SweepSource::of(sweep).config_at(parameters));
      if (!difference) return std::nullopt;
      if (!nearest) nearest = difference;
    } catch (const InputError&) {
      if (!nearest) nearest = physical_difference(point.config);
    }
  }
  return nearest;
}

}  // namespace rotorgas
