#include "run/slurm.hpp"

#include <fmt/core.h>

#include <cmath>

namespace rotorgas {
namespace {

// No text of the user's goes into an #SBATCH line, where no quoting is safe.
constexpr const char* slurm_template = R"script(#!/bin/bash
#SBATCH --job-name=rotorgas
#SBATCH --array=0-{last}
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={threads}
#SBATCH --output=rotorgas-%A_%a.log
#SBATCH --signal=B:USR1@60
{time_limit}
# Submit this with sbatch, and any options that your site needs. After a time limit, a
# cancellation or a failure, submit it again: it then does only what is missing.

set -eu
if [ -z "${{SLURM_ARRAY_TASK_ID:-}}" ]; then
  exec sbatch "$@" -- "$0"
fi

cd {directory}
ensemble=({command})

if [ "$SLURM_ARRAY_TASK_ID" = "${{SLURM_ARRAY_TASK_MIN:-}}" ]; then
  sbatch --job-name=rotorgas-merge --dependency="afterany:$SLURM_ARRAY_JOB_ID" \
    --output=rotorgas-merge-%j.log \
    ${{SLURM_JOB_PARTITION:+"--partition=$SLURM_JOB_PARTITION"}} \
    ${{SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"}} \
    <<<"#!/bin/bash
exec $(printf '%q ' "${{ensemble[@]}}") --merge" ||
    echo "The merging job could not be submitted; the last shard to end will merge." >&2
fi

# With exec, the warning of the time limit reaches the program, which makes its checkpoints.
exec "${{ensemble[@]}}" --shard "$SLURM_ARRAY_TASK_ID/{tasks}" \
  --threads "${{SLURM_CPUS_PER_TASK:-1}}"{walltime}
)script";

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

std::string slurm_script(const SlurmJob& job) {
  std::string command;
  for (const std::string& word : job.command) {
    command += fmt::format("{}{}", command.empty() ? "" : " ", shell_quoted(word));
  }
  // Two more minutes let --walltime stop the task before Slurm's warning would.
  const std::string time_limit =
      job.walltime ? fmt::format("#SBATCH --time={:.0f}\n", std::ceil(*job.walltime / 60) + 2) : "";
  return fmt::format(
      slurm_template, fmt::arg("last", job.tasks - 1), fmt::arg("tasks", job.tasks),
      fmt::arg("threads", job.threads), fmt::arg("time_limit", time_limit),
      fmt::arg("directory", shell_quoted(job.directory.string())), fmt::arg("command", command),
      fmt::arg("walltime", job.walltime ? fmt::format(" --walltime {}", *job.walltime) : ""));
}

}  // namespace rotorgas
