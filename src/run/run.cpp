#include "rotorgas/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "migrate/stored_files.hpp"
#include "rotorgas/config/validate.hpp"
#include "rotorgas/model/remedies.hpp"
#include "run/resume.hpp"
#include "run/runner.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

void refuse_existing(const std::filesystem::path& output) {
  if (storage::has_checkpoint(output)) {
    throw Advised<InputError>({output.string() + " has an unfinished run: ", Remedy::resume,
                               " carries it on, and ", Remedy::replace, " starts again"});
  }
  if (storage::is_present(output)) {
    throw Advised<InputError>({output.string() + " exists: ", Remedy::replace, " replaces it, ",
                               Remedy::resume, " extends it, and ", Remedy::output,
                               " names another file"});
  }
}

/// A run that outlasts its first checkpoint has its output on disk twice while it is joined.
void check_resources(const Config& config, const std::filesystem::path& output, double done,
                     const RunOptions& options) {
  const Cost cost = estimate_cost(config);
  const auto folder = output.has_parent_path() ? output.parent_path() : ".";
  require_resources({.memory = cost.memory, .disk = cost.disk * (1 - done)}, folder);
  std::error_code unknown;
  const auto space = std::filesystem::space(folder, unknown);
  if (options.warn && !unknown && space.capacity > 0 && cost.seconds > config.checkpoint_seconds &&
      cost.disk * (2 - done) > static_cast<double>(space.available)) {
    options.warn(fmt::format("finishing this run may take {} of disk for a while, and {} are free",
                             bytes_text(cost.disk * (2 - done)),
                             bytes_text(static_cast<double>(space.available))));
  }
}

/// The caller holds the lock of `target`, which is where `output` leads.
RunStatus start_or_resume(const Config& config, const std::filesystem::path& output,
                          const std::filesystem::path& target, const RunOptions& options,
                          const RunPolicy& policy) {
  if (options.if_exists == IfExists::refuse) refuse_existing(target);

  auto earlier =
      options.if_exists == IfExists::resume ? take_checkpoint(target, policy.files) : nullptr;
  if (!earlier && config.initial.from && config.initial.bodies.empty() &&
      config.initial.from_point.empty()) {
    throw InputError("the bodies of initial.from were not read, so this config can only resume");
  }
  if (!earlier) return Runner(config, target, nullptr, options, policy).run();

  const Config stored = parse_stored_config(earlier->text("parameters/config"));
  const auto reached = earlier->value<double>("parameters/time");
  const Config continued = continued_config(config, stored, time_in_last_stage(stored, *earlier),
                                            output.string(), options.warn);
  if (is_finished(*earlier) && continued.stages.size() == stored.stages.size() &&
      continued.time == stored.time && continued.target == stored.target &&
      continued.max_time == stored.max_time) {
    storage::remove_parts(target);  // a kill may have left them after the file was whole
    return RunStatus::already_finished;
  }
  if (policy.checks_resources)
    check_resources(continued, target,
                    reached > 0 ? std::min(reached / whole_time(continued), 1.0) : 0, options);
  return Runner(continued, target, std::move(earlier), options, policy).run();
}

}  // namespace

RunStatus run_with_policy(const Config& config, const std::filesystem::path& output,
                          const RunOptions& options, const RunPolicy& policy) {
  const auto target = storage::final_target(output);
  const bool resumes = options.if_exists == IfExists::resume &&
                       (storage::is_present(target) || storage::has_checkpoint(target));
  if (policy.checks_resources && !resumes) check_resources(config, target, 0, options);
  const storage::OutputLock lock(storage::prepare_output(target));
  if (!lock.enforced() && options.warn) options.warn(storage::no_locks_warning);
  if (lock.inherited()) storage::remove_temporaries(target);

  // Where locks exclude nobody, a second writer shows as files that go missing.
  const auto found = storage::file_identity(target);
  try {
    return start_or_resume(config, output, target, options, policy);
  } catch (const storage::WriteFailure& failure) {
    if (failure.vanished) storage::overtaken(output);
    throw;
  } catch (const InputError&) {
    if (const auto now = storage::file_identity(target); now && now != found) {
      storage::overtaken(output);
    }
    throw;
  }
}

RunStatus run(const Config& config, const std::filesystem::path& output,
              const RunOptions& options) {
  validate(config);
  try {
    return run_with_policy(config, output, options, {});
  } catch (const storage::WriteFailure& failure) {
    if (!storage::has_checkpoint(storage::final_target(output))) throw;
    throw Advised<RunError>({failure.what(), "\nThe last checkpoint is safe, and ", Remedy::resume,
                             " carries on from it",
                             failure.disk_full ? " once there is room." : "."});
  }
}

void make_copy(const std::filesystem::path& copy, bool replace,
               const std::function<void(const std::filesystem::path&)>& write) {
  const auto target = storage::prepare_output(copy);
  const storage::OutputLock lock(target);
  if (lock.inherited()) storage::remove_temporaries(target);
  if (storage::has_checkpoint(target)) {
    throw InputError(copy.string() + " is the output of an unfinished run; name another file");
  }
  if (!replace && storage::is_present(target)) {
    throw Advised<InputError>({copy.string() + " exists: ", Remedy::replace, " replaces it, and ",
                               Remedy::output, " names another file"});
  }
  write(target);
}

void copy_run(const std::filesystem::path& source, const std::filesystem::path& copy,
              bool replace) {
  const auto stored = migrate::open_run(source);
  const Config config = parse_stored_config(stored->text("parameters/config"));
  make_copy(copy, replace, [&](const std::filesystem::path& target) {
    storage::write_copy(*stored, config.physics, target);
  });
}

}  // namespace rotorgas
