#include "ensemble/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/digest.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "storage/derived_file.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

/// Slurm refuses a larger array unless its site has raised MaxArraySize.
constexpr std::size_t most_slurm_tasks = 1001;

// No text of the user's goes into an #SBATCH line, where no quoting is safe.
constexpr const char* slurm_template = R"script(#!/bin/bash
#SBATCH --job-name=rotorgas
#SBATCH --array=0-{last}
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={threads}
#SBATCH --output=rotorgas-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
{time_limit}
# Submit this with sbatch, and any options that your site needs. After a time limit, a
# cancellation or a failure, submit it again: it then does only what is missing.

set -eu
if [ -z "${{SLURM_ARRAY_TASK_ID:-}}" ]; then
  exec sbatch "$@" -- "$0"
fi

ensemble=({command})

if [ "$SLURM_ARRAY_TASK_ID" = "${{SLURM_ARRAY_TASK_MIN:-}}" ]; then
  # Later jobs get what this one was submitted with.
  asked() {{
    squeue --noheader --jobs="${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID" --format="$1" \
      2>/dev/null | grep -m 1 -vE '^(\(null\)|NOT_SET|INVALID)?$' || true
  }}
  limit=$(asked %l)
  if [ -z "$limit" ] && [ -n "${{SLURM_JOB_END_TIME:-}}" ] && [ -n "${{SLURM_JOB_START_TIME:-}}" ]; then
    limit=$(((SLURM_JOB_END_TIME - SLURM_JOB_START_TIME + 59) / 60))
  fi
  limit=${{limit:-{minutes}}}
  features=$(asked %f)
  memory=${{SLURM_MEM_PER_CPU:+--mem-per-cpu=$SLURM_MEM_PER_CPU}}
  memory=${{memory:-${{SLURM_MEM_PER_NODE:+--mem=$SLURM_MEM_PER_NODE}}}}
  alike=(--chdir="$PWD" --open-mode=append --nodes=1 --ntasks=1
    --cpus-per-task="${{SLURM_CPUS_PER_TASK:-1}}" $memory
    ${{limit:+"--time=$limit"}} ${{features:+"--constraint=$features"}}
    ${{SLURM_JOB_PARTITION:+"--partition=$SLURM_JOB_PARTITION"}}
    ${{SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"}}
    ${{SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"}}
    ${{SLURM_JOB_RESERVATION:+"--reservation=$SLURM_JOB_RESERVATION"}})
  merge=$(printf '%q ' "${{ensemble[@]}}" --merge --threads "${{SLURM_CPUS_PER_TASK:-1}}")
{next_round}
  sbatch "${{alike[@]}}" --job-name=rotorgas-merge --dependency="afterany:$SLURM_ARRAY_JOB_ID" \
    --output=rotorgas-merge-%j.log <<<"#!/bin/bash
exec $merge" || echo "The merging job could not be submitted; the last shard to end will merge." >&2
fi

cd {directory}
# With exec, the warning of the time limit reaches the program, which makes its checkpoints.
exec "${{ensemble[@]}}" --shard "$SLURM_ARRAY_TASK_ID/{tasks}" \
  --threads "${{SLURM_CPUS_PER_TASK:-1}}"{walltime}
)script";

// It waits for tasks that all succeed, so that a cancelled or failing array is not submitted again.
constexpr const char* next_round_template = R"script(
  # If the target asks for more runs once all tasks are done, the array is submitted again.
  again=$(printf '%q ' sbatch "${{alike[@]}}" -- {script})
  sbatch "${{alike[@]}}" --job-name=rotorgas-next --dependency="afterok:$SLURM_ARRAY_JOB_ID" \
    --kill-on-invalid-dep=yes --output=rotorgas-next-%j.log <<<"#!/bin/bash
$merge --quiet
if [ \$? = 75 ]; then exec $again; fi" ||
    echo "No further round could be arranged; submit the script again if runs are missing." >&2
)script";

std::string quoted_path(const std::filesystem::path& file) {
  return shell_quoted(std::filesystem::absolute(file).string());
}

/// Each task of an array runs one shard of the `config`, and a dependent job merges them.
std::string slurm_script(const SlurmOptions& job, const std::filesystem::path& config,
                         const std::filesystem::path& script, bool has_target) {
  std::string command =
      fmt::format("{} ensemble {} --origin {} -o {}", shell_quoted(job.program.string()),
                  quoted_path(config), quoted_path(job.config), quoted_path(script.parent_path()));
  for (const std::string& setting : job.overrides) command += " --set " + shell_quoted(setting);
  // Two more minutes let --walltime stop the task before Slurm's warning would.
  const std::string minutes =
      job.walltime ? fmt::format("{:.0f}", std::ceil(*job.walltime / 60) + 2) : "";
  const std::string time_limit = job.walltime ? "#SBATCH --time=" + minutes + '\n' : "";
  const std::string next_round =
      has_target ? fmt::format(next_round_template, fmt::arg("script", quoted_path(script))) : "";
  return fmt::format(
      slurm_template, fmt::arg("last", job.tasks - 1), fmt::arg("tasks", job.tasks),
      fmt::arg("threads", job.threads), fmt::arg("time_limit", time_limit),
      fmt::arg("directory", shell_quoted(std::filesystem::current_path().string())),
      fmt::arg("command", command), fmt::arg("minutes", minutes),
      fmt::arg("next_round", next_round),
      fmt::arg("walltime", job.walltime ? fmt::format(" --walltime {}", *job.walltime) : ""));
}

/// It does not offer Remedy::replace, which would give up the ensemble's results too.
void require_unedited(const std::filesystem::path& script, const std::filesystem::path& config,
                      const std::string& config_text) {
  const bool edited_config =
      storage::is_present(config) &&
      storage::read_bytes(config) != storage::Bytes(config_text.begin(), config_text.end());
  if (!edited_config && is_replaceable(script)) return;
  throw InputError((edited_config ? config : script).string() +
                   " has been changed, or was not written by this rotorgas; move it away first");
}

}  // namespace

std::string shell_quoted(const std::string& word) {
  constexpr const char* harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) {
    if (letter == '\'') {
      quoted += R"('\'')";
    } else if (letter == '\n' || letter == '\r') {
      quoted += letter == '\n' ? R"('$'\n'')" : R"('$'\r'')";  // sbatch refuses a CR before an LF
    } else {
      quoted += letter;
    }
  }
  return quoted + '\'';
}

std::filesystem::path write_slurm_script(const Sweep& sweep, const std::filesystem::path& folder,
                                         const SlurmOptions& options) {
  namespace fs = std::filesystem;
  if (options.tasks == 0 || options.threads == 0)
    throw InputError("a job array needs at least one task, of at least one thread");
  SlurmOptions job = options;
  job.tasks = std::min(options.tasks, most_slurm_tasks);
  if (job.warn && job.tasks < options.tasks) {
    job.warn(fmt::format("Slurm allows {0} tasks in an array, so the runs go into {0} shards",
                         most_slurm_tasks));
  }
  if (const std::size_t runs =
          sweep.points().size() * std::max(sweep.replicas(), sweep.target().max_replicas);
      job.warn && runs < job.tasks) {
    job.warn(fmt::format("there are only {} runs, so some tasks will have none", runs));
  }
  fs::path script = folder / "slurm.sh";
  // Named by its content, a copy stays as it is for as long as any array waits to read it.
  const fs::path config =
      folder / fmt::format("slurm-{:016x}.toml", Digest().add(sweep.text()).value());
  if (!job.replace) require_unedited(script, config, sweep.text());
  plan_ensemble(sweep, folder, job.replace);
  storage::replace_text(config, sweep.text());
  const bool has_target =
      !sweep.target().errors.empty() || !sweep.points()[0].config.target.empty();
  DerivedFile output(script, job.replace);
  output.write(slurm_script(job, config, script, has_target));
  output.write(fmt::format("# {}\n", derived_seal));
  output.finish();
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script;
}

}  // namespace rotorgas
