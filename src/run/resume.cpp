#include "run/resume.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/role.hpp"
#include "config/run_length.hpp"
#include "config/stages.hpp"
#include "migrate/defaults.hpp"
#include "migrate/stored_files.hpp"
#include "model/stages.hpp"
#include "run/timetable.hpp"
#include "storage/disk.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {

std::unique_ptr<storage::ArrayFile> open_checkpoint(const std::filesystem::path& output,
                                                    const storage::FileStore& files) {
  const auto state = storage::state_file(storage::parts_folder(output));
  try {
    if (storage::is_present(state)) return std::make_unique<storage::FileReader>(state);
  } catch (const InputError&) {
    if (storage::is_present(state)) throw;  // else another process has just finished the run
  }
  return storage::is_present(output) ? migrate::open_run(output, files) : nullptr;
}

bool is_finished(const storage::ArrayFile& run) {
  return run.value<std::int64_t>("parameters/finished") != 0;
}

double time_in_last_stage(const Config& config, const storage::ArrayFile& run) {
  const auto time = run.value<double>("parameters/time");
  if (config.stages.empty()) return time;
  const StageStart stage =
      StageStart::from(run.read(storage::checkpoint_group + saved_stage_path).as<double>());
  return stage.number + 1 == config.stages.size() ? time - stage.time : 0;
}

bool is_same_run(const Config& first, const Config& second) {
  return first.stages.size() == second.stages.size() &&
         std::ranges::none_of(differences(first, second), [](const Difference& change) {
           return bars_resuming(change.role) || change.role == Role::interval;
         });
}

std::unique_ptr<storage::ArrayFile> take_checkpoint(const std::filesystem::path& output,
                                                    const storage::FileStore& files) {
  auto parts = open_checkpoint(output, files);
  if (!parts || parts->header().content != "state" ||
      migrate::segments_of(*parts).may_replace(output)) {
    return parts;
  }
  auto whole = files.open(output);
  const auto config_of = [](const storage::ArrayFile& run) {
    return parse_stored_config(run.text("parameters/config"));
  };
  if (whole->header().content != "run" || !is_same_run(config_of(*whole), config_of(*parts)) ||
      whole->value<double>("parameters/time") < parts->value<double>("parameters/time")) {
    throw InputError(fmt::format(
        "{} is another result than the one that the unfinished run in {} was to replace; move one "
        "of them away",
        output.string(), storage::parts_folder(output).string()));
  }
  storage::remove_parts(output);
  return whole;
}

Config continued_config(Config wanted, const Config& stored, double reached,
                        const std::string& name,
                        const std::function<void(const std::string&)>& warn) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot carry on {}: {}", name, reason));
  };
  const bool finds_span = !wanted.equilibration;
  wanted = migrate::as_stored(std::move(wanted), stored);
  if (finds_span && wanted.equilibration && warn) {
    warn(name + " keeps its run.equilibration of 0; analyze --from leaves out its start");
  }
  change_time_unit(wanted, stored.mean_free_time);
  const std::size_t stages = stored.stages.size();
  if (wanted.stages.size() < stages || (stages == 0 && !wanted.stages.empty())) {
    refuse(fmt::format("it was run with {} stages, and the config now has {}", stages,
                       wanted.stages.size()));
  }
  // Stages may be added after the last, which must then last at least as long as it has.
  std::vector<Stage> added(wanted.stages.begin() + static_cast<std::ptrdiff_t>(stages),
                           wanted.stages.end());
  wanted.stages.resize(stages);
  const std::vector<Difference> changes = differences(stored, wanted);
  if (!added.empty() && !ends_by_compression(stored) &&
      wanted.stages.back().time < reached * (1 - end_tolerance)) {
    refuse(fmt::format("stage.{}.time is {}, and that stage has already lasted {}", stages - 1,
                       wanted.stages.back().time, reached));
  }
  if (!added.empty()) reached = 0;
  wanted.stages.insert(wanted.stages.end(), added.begin(), added.end());
  for (const auto& [key, then, now, role] : changes) {
    if (bars_resuming(role)) {
      refuse(fmt::format("it was run with {} = {}, and the config now has {}", key, then, now));
    }
    // Under a target, the intervals that are left out follow a guess of the length.
    if (role == Role::interval && warn && wanted.target.empty()) {
      warn(fmt::format("{} keeps its {} of {}", name, key, then));
    }
  }
  const double end = latest_end(wanted);
  if (end != latest_end(stored) && end * (1 - end_tolerance) <= reached) {
    const std::string key = !wanted.target.empty() ? "run.max_time"
                            : stages > 0           ? fmt::format("stage.{}.time", stages - 1)
                                                   : "run.time";
    refuse(fmt::format("{} is {}, and the {} has already reached {}", key, end,
                       stages > 0 ? "stage" : "run", reached));
  }
  wanted.snapshot_interval = stored.snapshot_interval;
  wanted.sample_interval = stored.sample_interval;
  // The stored intervals may give more frames or samples than a config may ask for.
  const double room = limits::samples * wanted.sample_interval / 2;
  if (!wanted.target.empty() && wanted.max_time > 2 * room)
    wanted.max_time = std::max(room, stored.max_time);
  if (end > latest_end(stored)) parse_stored_config(resolved_text(wanted));
  return wanted;
}

}  // namespace rotorgas
