#include "rotorgas/run/run.hpp"

#include <fmt/core.h>

#include "rotorgas/setup/cost.hpp"
#include "run/resume.hpp"
#include "run/runner.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

bool has_checkpoint(const std::filesystem::path& output) {
  return storage::is_present(storage::state_file(storage::parts_folder(output)));
}

void refuse_existing(const std::filesystem::path& output) {
  if (has_checkpoint(output)) {
    throw InputError(output.string() +
                     " has an unfinished run: --resume carries it on, and --force starts again");
  }
  if (storage::is_present(output)) {
    throw InputError(
        output.string() +
        " exists: --force replaces it, --resume extends it, and -o names another file");
  }
}

/// A run that outlasts its first checkpoint has its output on disk twice while it is joined.
void check_room(const Config& config, const std::filesystem::path& output, double done,
                const RunOptions& options) {
  const Cost cost = estimate_cost(config);
  const auto folder = output.has_parent_path() ? output.parent_path() : ".";
  require_room({.memory = cost.memory, .disk = cost.disk * (1 - done)}, folder);
  std::error_code unknown;
  const auto space = std::filesystem::space(folder, unknown);
  if (options.warn && !unknown && space.capacity > 0 && cost.seconds > config.checkpoint_seconds &&
      cost.disk * (2 - done) > static_cast<double>(space.available)) {
    options.warn(fmt::format("finishing this run may take {} of disk for a while, and {} are free",
                             bytes_text(cost.disk * (2 - done)),
                             bytes_text(static_cast<double>(space.available))));
  }
}

}  // namespace

RunStatus run_hosted(const Config& config, const std::filesystem::path& output,
                     const RunOptions& options, const Host& host) {
  const bool alone = host.stencils == nullptr;
  const auto target = storage::final_target(output);
  const bool resumes = options.if_exists == IfExists::resume &&
                       (storage::is_present(target) || has_checkpoint(target));
  if (alone && !resumes) check_room(config, target, 0, options);
  const storage::OutputLock lock(storage::prepare_output(target));
  if (!lock.enforced() && options.warn) {
    options.warn("this file system has no locks, so nothing keeps out a second writer");
  }
  if (options.if_exists == IfExists::refuse) refuse_existing(target);

  auto earlier =
      options.if_exists == IfExists::resume ? open_checkpoint(target, host.stencils) : nullptr;
  if (!earlier) return Runner(config, target, nullptr, options, host).run();

  const Config stored = parse_stored_config(earlier->text("parameters/config"));
  const auto reached = earlier->value<double>("parameters/time");
  const Config continued = continued_config(config, stored, reached, output.string(), options.warn);
  if (is_finished(*earlier) && continued.time == stored.time) {
    // A kill may have left these after the file was whole.
    storage::remove_parts(target);
    std::error_code none;
    std::filesystem::remove(storage::temporary_for(target), none);
    return RunStatus::already_finished;
  }
  if (alone) check_room(continued, target, reached > 0 ? reached / continued.time : 0, options);
  Runner runner(continued, target, std::move(earlier), options, host);
  return runner.run();
}

RunStatus run(const Config& config, const std::filesystem::path& output,
              const RunOptions& options) {
  try {
    return run_hosted(config, output, options, {});
  } catch (const storage::WriteFailure& failure) {
    if (!has_checkpoint(storage::final_target(output))) throw;
    throw RunError(
        fmt::format("{}\nThe last checkpoint is safe, and --resume carries on from it{}.",
                    failure.what(), failure.disk_full ? " once there is room" : ""));
  }
}

void copy_run(const std::filesystem::path& source, const std::filesystem::path& copy,
              bool replace) {
  const auto stored = storage::open_run(source);
  const Config config = parse_stored_config(stored->text("parameters/config"));
  const auto target = storage::prepare_output(copy);
  const storage::OutputLock lock(target);
  if (has_checkpoint(target)) {
    throw InputError(copy.string() + " is the output of an unfinished run; name another file");
  }
  if (!replace && storage::is_present(target)) {
    throw InputError(copy.string() + " exists: --force replaces it, and -o names another file");
  }
  storage::write_copy(*stored, config.physics, target);
}

}  // namespace rotorgas
