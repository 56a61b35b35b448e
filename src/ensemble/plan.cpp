#include "ensemble/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "config/limits.hpp"
#include "ensemble/earlier_averages.hpp"
#include "ensemble/sweep_source.hpp"
#include "migrate/defaults.hpp"
#include "rotorgas/model/remedies.hpp"
#include "run/resume.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

using PlanJson = nlohmann::ordered_json;

PlanJson points_json(const std::vector<SweepPoint>& points) {
  PlanJson list = PlanJson::array();
  for (const SweepPoint& point : points) {
    PlanJson parameters = PlanJson::array();
    for (const Parameter& parameter : point.parameters) {
      parameters.push_back({{"key", parameter.key}, {"toml", parameter.toml}});
      std::visit([&](const auto& value) { parameters.back()["value"] = value; }, parameter.value);
    }
    list.push_back({{"id", point.id},
                    {"parameters", parameters},
                    {"physics_digest", fmt::format("{:016x}", point.physics_digest)},
                    {"config", resolved_text(point.config)}});
  }
  return list;
}

/// An id names a folder, which may be removed, so it must be nothing else.
std::string checked_id(const PlanJson& value) {
  auto id = value.get<std::string>();
  if (id.size() != 16 || id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw std::invalid_argument("an id is not 16 hexadecimal digits");
  }
  return id;
}

std::vector<SweepPoint> points_from(const PlanJson& list) {
  std::vector<SweepPoint> points;
  for (const PlanJson& entry : list) {
    SweepPoint& point = points.emplace_back();
    point.id = checked_id(entry.at("id"));
    point.physics_digest = std::stoull(checked_id(entry.at("physics_digest")), nullptr, 16);
    point.config = parse_stored_config(entry.at("config").get<std::string>());
    for (const PlanJson& stored : entry.at("parameters")) {
      Parameter parameter{stored.at("key").get<std::string>(),
                          stored.at("toml").get<std::string>()};
      const PlanJson& value = stored.at("value");
      parameter.value = value.is_string() ? value.get<std::string>() : parameter.toml;
      if (value.is_number()) parameter.value = value.get<double>();
      if (value.is_boolean()) parameter.value = value.get<bool>();
      point.parameters.push_back(std::move(parameter));
    }
  }
  return points;
}

bool has_runs(const std::filesystem::path& folder, const SweepPoint& point) {
  std::error_code absent;
  return !std::filesystem::is_empty(storage::point_path(folder, point.id), absent) && !absent;
}

/// A point whose target finds the length keeps the one that its runs have.
void continue_point(Config& config, Config old, const std::filesystem::path& folder) {
  const bool finds_length = config.max_time > 0;
  auto target = std::exchange(config.target, {});
  old.target.clear();
  config = continued_config(config, old, finds_length ? 0 : old.time, folder.string());
  config.target = std::move(target);
  if (!finds_length) return;
  config.time = std::max(config.time, old.time);
  config.max_time =
      std::max(config.time, std::min(config.max_time, limits::samples * config.sample_interval));
}

/// The sweep's points, as they were read when the `stored` ones were planned.
std::vector<SweepPoint> points_as_stored(const Sweep& sweep,
                                         const std::vector<SweepPoint>& stored) {
  const auto named = [&](std::vector<SweepPoint> points) {
    for (SweepPoint& point : points) {
      std::vector<std::string*> keys;
      for (Parameter& parameter : point.parameters) keys.push_back(&parameter.key);
      if (migrate::point_as_stored(point.config, keys, stored[0].config)) name_point(point);
    }
    return points;
  };
  std::set<std::string> ids;
  for (const SweepPoint& point : stored) ids.insert(point.id);
  const auto is_stored = [&](const SweepPoint& point) { return ids.contains(point.id); };
  std::vector<SweepPoint> points = named(sweep.points());
  if (!points[0].config.initial.from || std::ranges::any_of(points, is_stored)) return points;
  std::vector<SweepPoint> reread = sweep.points();
  try {
    for (SweepPoint& point : reread) {
      const KeyFilter inherited = migrate::once_inherited(point.config);
      point.config = SweepSource::of(sweep).config_at(point.parameters, inherited);
      name_point(point);
    }
  } catch (const InputError&) {
    return points;  // it cannot have been read that way
  }
  reread = named(std::move(reread));
  return std::ranges::any_of(reread, is_stored) ? reread : points;
}

/// Carries the earlier plan's points over into `plan`, which has only the sweep's so far.
void inherit(EnsemblePlan& plan, EnsemblePlan earlier, const Sweep& sweep,
             const std::filesystem::path& folder, bool replace) {
  if (!replace) plan.points = points_as_stored(sweep, earlier.points);
  std::map<std::string, SweepPoint*> current;
  for (SweepPoint& point : plan.points) current[point.id] = &point;
  plan.replaced = std::move(earlier.replaced);
  plan.replaces_runs = plan.replaces_runs || earlier.replaces_runs;
  plan.replaces_averages = plan.replaces_averages || earlier.replaces_averages;
  std::erase_if(plan.replaced, [&](const std::string& id) { return current.contains(id); });

  // Each of a thousand shards comes here, so ensemble.h5 is opened only if it has a say.
  std::optional<EarlierAverages> averages;
  const auto is_bound_by_averages = [&](const SweepPoint& point, const SweepPoint& old) {
    if (resolved_text(point.config) == resolved_text(old.config)) return false;
    if (!averages) averages.emplace(folder, plan);
    return averages->holds(point.id);
  };

  const std::size_t swept_earlier = earlier.points.size();
  earlier.points.insert(earlier.points.end(), earlier.retired.begin(), earlier.retired.end());
  for (std::size_t k = 0; k < earlier.points.size(); ++k) {
    SweepPoint& old = earlier.points[k];
    if (const auto found = current.find(old.id); found != current.end()) {
      if (replace) continue;
      if (has_runs(folder, old)) {
        continue_point(found->second->config, old.config, folder);
      } else if (is_bound_by_averages(*found->second, old)) {
        continue_point(found->second->config, averages->config_of(old.id), folder);
      }
    } else if (replace) {
      plan.replaced.push_back(old.id);
    } else {
      const auto foreign = k < swept_earlier ? foreign_physics(sweep, old) : std::nullopt;
      if (foreign) {
        throw Advised<InputError>(
            {fmt::format("{} was made with {} = {}, and the config now has {}; ", folder.string(),
                         foreign->key, foreign->first, foreign->second),
             Remedy::replace, " replaces it, and ", Remedy::output, " names another folder"});
      }
      plan.retired.push_back(std::move(old));
    }
  }
}

}  // namespace

std::filesystem::path averages_file(const std::filesystem::path& folder) {
  return folder / "ensemble.h5";
}

std::string plan_text(const EnsemblePlan& plan) {
  PlanJson all{{"format_version", storage::format_version},
               {"replicas", plan.replicas},
               {"points", points_json(plan.points)},
               {"retired", points_json(plan.retired)},
               {"replaced", plan.replaced}};
  if (!plan.target.errors.empty()) {
    all["target"] = plan.target.errors;
    all["max_replicas"] = plan.target.max_replicas;
  }
  if (plan.replaces_runs) all["replaces_runs"] = true;
  if (plan.replaces_averages) all["replaces_averages"] = true;
  return all.dump(2, ' ', false, PlanJson::error_handler_t::replace) + '\n';
}

EnsemblePlan parse_plan(const std::string& text, const std::filesystem::path& origin) {
  try {
    const PlanJson all = PlanJson::parse(text);
    if (const auto version = all.at("format_version").get<std::int64_t>();
        version > storage::format_version) {
      throw InputError(fmt::format(
          "{} has format version {}, which is newer than the version {} that this rotorgas reads",
          origin.string(), version, storage::format_version));
    }
    EnsemblePlan plan{all.at("replicas").get<std::uint32_t>(), points_from(all.at("points")),
                      points_from(all.at("retired"))};
    for (const PlanJson& id : all.at("replaced")) plan.replaced.push_back(checked_id(id));
    if (all.contains("target")) {
      plan.target = {all.at("target").get<std::map<std::string, double>>(),
                     all.at("max_replicas").get<std::uint32_t>()};
    }
    plan.replaces_runs = all.value("replaces_runs", false);
    plan.replaces_averages = all.value("replaces_averages", false);
    if (plan.points.empty() || plan.replicas == 0) throw std::invalid_argument("it has no runs");
    return plan;
  } catch (const PlanJson::exception& error) {
    storage::damaged(origin, error.what());
  } catch (const std::invalid_argument& error) {
    storage::damaged(origin, error.what());
  }
}

EnsemblePlan read_plan(const std::filesystem::path& folder) {
  return parse_plan(storage::read_text(storage::plan_path(folder)), storage::plan_path(folder));
}

EnsemblePlan update_plan(const Sweep& sweep, const std::filesystem::path& folder, bool replace) {
  std::error_code unknown;
  if (folder.empty() ||
      (storage::is_present(folder) && !std::filesystem::is_directory(folder, unknown))) {
    throw InputError("the output '" + folder.string() + "' must name a folder");
  }
  storage::make_folder(folder);
  const storage::OutputLock lock(storage::plan_path(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan{.replicas = sweep.replicas(),
                    .points = sweep.points(),
                    .target = sweep.target(),
                    .replaces_runs = replace && storage::is_present(folder / "runs"),
                    .replaces_averages = replace && storage::is_present(averages_file(folder))};
  std::string earlier;
  if (storage::is_present(storage::plan_path(folder))) {
    earlier = storage::read_text(storage::plan_path(folder));
    try {
      inherit(plan, parse_plan(earlier, storage::plan_path(folder)), sweep, folder, replace);
    } catch (const storage::DamagedFile&) {
      if (!replace) throw;
    }
  } else if (!replace && storage::is_present(averages_file(folder))) {
    throw Advised<InputError>(
        {averages_file(folder).string() + " exists without its plan, ensemble.json; ",
         Remedy::replace, " replaces it"});
  }
  if (const std::string text = plan_text(plan); text != earlier) {
    EarlierAverages(folder, plan).require_places();
    storage::replace_text(storage::plan_path(folder), text);
  }
  return plan;
}

double lengthen_runs(const std::filesystem::path& folder, const std::string& id, double time) {
  const storage::OutputLock lock(storage::plan_path(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan = read_plan(folder);
  const auto point = std::ranges::find(plan.points, id, &SweepPoint::id);
  if (point == plan.points.end() || point->config.max_time < time) {
    throw InputError("another process has changed the plan of " + folder.string() + " meanwhile");
  }
  if (point->config.time >= time) return point->config.time;
  point->config.time = time;
  storage::replace_text(storage::plan_path(folder), plan_text(plan));
  return time;
}

std::string parameters_text(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", parameter.key, parameter.toml);
  }
  return text;
}

}  // namespace rotorgas
