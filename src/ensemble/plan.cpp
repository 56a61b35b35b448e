#include "ensemble/plan.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "config/earlier_replicas.hpp"
#include "ensemble/batches.hpp"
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

constexpr std::size_t default_run_files = 100;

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
                    {"largest_batch", point.largest_batch},
                    {"config", resolved_text(point.config)}});
  }
  return list;
}

/// An id names a folder, which may be removed, so it must be nothing else.
std::string checked_id(const PlanJson& value) {
  auto id = value.get<std::string>();
  if (!is_id(id)) throw std::invalid_argument("an id is not 16 hexadecimal digits");
  return id;
}

SweepPoint point_from(const PlanJson& entry) {
  SweepPoint point;
  point.id = checked_id(entry.at("id"));
  point.physics_digest = std::stoull(checked_id(entry.at("physics_digest")), nullptr, 16);
  point.config = parse_stored_config(entry.at("config").get<std::string>());
  point.largest_batch = entry.contains("largest_batch")
                            ? entry.at("largest_batch").get<std::uint32_t>()
                            : largest_batch_for(point.config);
  if (!std::has_single_bit(point.largest_batch) || point.largest_batch > pack_of(point, 0).end) {
    throw std::invalid_argument("a point's batches do not fit its packs");
  }
  for (const PlanJson& stored : entry.at("parameters")) {
    Parameter parameter{stored.at("key").get<std::string>(), stored.at("toml").get<std::string>()};
    const PlanJson& value = stored.at("value");
    parameter.value = value.is_string() ? value.get<std::string>() : parameter.toml;
    if (value.is_number()) parameter.value = value.get<double>();
    if (value.is_boolean()) parameter.value = value.get<bool>();
    point.parameters.push_back(std::move(parameter));
  }
  return point;
}

std::vector<SweepPoint> points_from(const PlanJson& list) {
  std::vector<SweepPoint> points(list.size());
  // Isolated, a thread that holds the plan's lock cannot start on a task that waits for it.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, points.size(),
                      [&](std::size_t p) { points[p] = point_from(list.at(p)); });
  });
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

/// The sweep's `fresh` points, as they were read when the `stored` ones were planned.
std::vector<SweepPoint> points_as_stored(const Sweep& sweep, const std::vector<SweepPoint>& fresh,
                                         const std::vector<SweepPoint>& stored) {
  std::set<std::string> ids;
  for (const SweepPoint& point : stored) ids.insert(point.id);
  const auto is_stored = [&](const SweepPoint& point) { return ids.contains(point.id); };
  const auto named = [&](std::vector<SweepPoint> points) {
    for (SweepPoint& point : points) {
      std::vector<std::string*> keys;
      for (Parameter& parameter : point.parameters) keys.push_back(&parameter.key);
      if (migrate::point_as_stored(point.config, keys, stored[0].config)) name_point(point);
      if (is_stored(point) || !point.config.initial.own_boxes) continue;
      SweepPoint in_one_box = point;
      if (!forgo_own_boxes(in_one_box.config)) continue;
      name_point(in_one_box);
      if (is_stored(in_one_box)) point = std::move(in_one_box);
    }
    return points;
  };
  std::vector<SweepPoint> points = named(fresh);
  if (!points[0].config.initial.from || std::ranges::any_of(points, is_stored)) return points;
  std::vector<SweepPoint> reread = fresh;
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
  if (!replace) plan.points = points_as_stored(sweep, plan.points, earlier.points);
  plan.run_files = sweep.run_files().value_or(earlier.run_files);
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
      SweepPoint& point = *found->second;
      if (!replace && has_runs(folder, old)) {
        continue_point(point.config, old.config, folder);
      } else if (!replace && is_bound_by_averages(point, old)) {
        continue_point(point.config, averages->config_of(old.id), folder);
      }
      // Its packs stay of use, though another release may have cut them.
      const bool is_same = point.config.time == old.config.time &&
                           (!replace || is_same_run(point.config, old.config));
      point.largest_batch = is_same ? old.largest_batch : largest_batch_for(point.config);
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

EnsemblePlan plan_of(const Sweep& sweep) {
  EnsemblePlan plan{.replicas = sweep.replicas(),
                    .points = sweep.points(),
                    .target = sweep.target(),
                    .run_files = sweep.run_files().value_or(default_run_files)};
  for (SweepPoint& point : plan.points) point.largest_batch = largest_batch_for(point.config);
  return plan;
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
  if (plan.run_files < limits::ensemble_runs) all["run_files"] = plan.run_files;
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
    plan.run_files = all.value("run_files", limits::ensemble_runs);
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

bool is_id(const std::string& text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool has_only_averages(const std::filesystem::path& folder) {
  return storage::is_present(averages_file(folder)) && !storage::is_present(folder / "runs");
}

EnsemblePlan update_plan(const Sweep& sweep, const std::filesystem::path& folder, bool replace) {
  std::error_code unknown;
  if (folder.empty() ||
      (storage::is_present(folder) && !std::filesystem::is_directory(folder, unknown))) {
    throw InputError("the output '" + folder.string() + "' must name a folder");
  }
  storage::make_folder(folder);
  const storage::OutputLock lock(storage::plan_path(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan = plan_of(sweep);
  plan.replaces_runs = replace && storage::is_present(folder / "runs");
  plan.replaces_averages = replace && storage::is_present(averages_file(folder));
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

SweepPoint lengthen_runs(const std::filesystem::path& folder, const std::string& id, double time) {
  const storage::OutputLock lock(storage::plan_path(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan = read_plan(folder);
  const auto point = std::ranges::find(plan.points, id, &SweepPoint::id);
  if (point == plan.points.end() || point->config.max_time < time) {
    throw InputError("another process has changed the plan of " + folder.string() + " meanwhile");
  }
  if (point->config.time >= time) return *point;
  point->config.time = time;
  point->largest_batch = largest_batch_for(point->config);
  storage::replace_text(storage::plan_path(folder), plan_text(plan));
  return *point;
}

std::string parameters_text(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", parameter.key, parameter.toml);
  }
  return text;
}

}  // namespace rotorgas
