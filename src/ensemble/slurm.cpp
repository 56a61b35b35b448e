#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ensemble/plan.hpp"
#include "input/text.hpp"
#include "numerics/digest.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "storage/derived_file.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

/// Slurm refuses a larger array unless its site has raised MaxArraySize.
constexpr std::size_t most_slurm_tasks = 1001;

// No text of the user's goes into an #SBATCH line, where no quoting is safe.
constexpr const char* slurm_head = R"script(#!/bin/bash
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
ensemble=({command})
shard_options=(--unless-busy{walltime})
directory={directory}
tasks={tasks}
has_target={has_target}
record={record}
next_name=rotorgas-next-{folder_digest:016x}
)script";

// Slurm may start any job again from its first line, even between sbatch and a note of what it
// returned. So the queue is the only account of the chain, and each job looks there before it
// submits. That is sound because a job is made to wait for its submitter, and so is still queued.
// If a look fails, two chains arise, as from a second submission, and they join after one round.
constexpr const char* slurm_body = R"script(
# Later jobs are copies of this script, with their own role and without its --array.
role=task

# Sets answer to what a command prints. Slurm kills a job's processes one by one, so this shell may
# outlive the command, and must not then take its silence for an answer.
ask() {
  answer=$("$@") && return
  [ $? -lt 128 ] || exit 143
  return 1
}

# Sets found to the options that the task $1 has now, wherever they were set.
find_options() {
  local job pair value
  ask scontrol show job "$1" || return
  job=$answer
  ask sed -nE '1s/.* JobName=/--job-name=/p; s/^ +Comment=(.*[^ ]) *$/--comment=\1/p' <<<"$job"
  mapfile -t found <<<"$answer"
  ask sed -E '1s/ JobName=.*//; /^ +(Command|WorkDir|\w*Comment|Std\w+)=/d' <<<"$job"
  job=$answer
  for pair in ArrayTaskThrottle:array Partition:partition Account:account QOS:qos WCKey:wckey \
    Reservation:reservation TimeLimit:time TimeMin:time-min Deadline:deadline Nice:nice \
    CPUs/Task:cpus-per-task MinMemoryNode:mem MinMemoryCPU:mem-per-cpu MinTmpDiskNode:tmp \
    Features:constraint Prefer:prefer ReqNodeList:nodelist ExcNodeList:exclude Licenses:licenses \
    MailUser:mail-user MailType:mail-type; do
    [[ $job =~ \ ${pair%:*}=([^[:space:]]+) ]] || continue
    value=${BASH_REMATCH[1]}
    case ${pair#*:}=$value in
      *='(null)' | *=N/A | *=0 | time=Partition_Limit | wckey='*'* | nice=-*) continue ;;
      array=*) value=0-$((tasks - 1))%$value ;;
      # sbatch refuses a size such as 1.50G.
      mem* | tmp*) ask numfmt --from=iec --to-unit=1048576 "$value" && value=$answer ;;
    esac
    found+=("--${pair#*:}=$value")
  done
  if [[ $job = *' Requeue=0'* ]]; then found+=(--no-requeue); else found+=(--requeue); fi
  # Unlike scontrol, squeue leaves the % in these names.
  for pair in StdOut:output StdErr:error; do
    if ask squeue --noheader --states=all --jobs="$1" --Format="${pair%:*}:" && [ "$answer" ]; then
      found+=("--${pair#*:}=${answer#"$PWD/"}")
    fi
  done
}

# Sets options, array and name from the task $1. Slurm forgets a job minutes after its end, so each
# task leaves them in the record for the next round.
read_options() {
  found=("")
  if find_options "$1"; then
    { printf '%s\n' "${found[@]}" >"$record.$1" && mv -f "$record.$1" "$record"; } || true
  else
    mapfile -t found <"$record" || true
  fi
  options=(--chdir="$PWD" --open-mode=append)
  array=--array=0-$((tasks - 1))
  name=rotorgas
  for option in "${found[@]}"; do
    case $option in
      --array=*) array=$option ;;
      --job-name=*) name=${option#*=} ;;
      --*) options+=("$option") ;;
    esac
  done
}

# Whether a job with the name $1 is queued whose $id and dependency, $after, pass the test that
# follows. Leaves its ID in id.
is_queued() {
  ask squeue --noheader --all --user="$UID" --format='%F %E %j' || return
  while read -r id after its_name; do
    if [ "$its_name" = "$1" ] && "${@:2}"; then return 0; fi
  done <<<"$answer"
  return 1
}
waits_for() { [[ $after =~ :$1([^0-9]|$) ]]; }
runs_later() { [ "$id" -gt "$SLURM_JOB_ID" ] && [[ $after != *failed* ]]; }

# Unless it is queued already, submits a job of the role $1 and the name $2, with the dependency
# $3:$4 and the options that follow. Leaves its ID in id.
submit_once() {
  if is_queued "$2" waits_for "$4"; then return 0; fi
  ask sed -E -e "s/^role=.*/role='$1'/" -e '/^#SBATCH/s/\s(--array[= ]|-a) *[0-9]\S*//' "$0" &&
    ask sbatch --parsable "${options[@]}" --job-name="$2" --dependency="$3:$4" "${@:5}" \
      <<<"$answer" && id=${answer%;*}
}

follow_array() {
  submit_once merge rotorgas-merge afterany "$1" --{output,error}=rotorgas-merge-%j.log ||
    echo "The merging job could not be submitted; the last shard to end will merge." >&2
  $has_target || return 0
  # With afterok, a cancelled or failing array ends the chain. With singleton, the jobs that plan
  # rounds for this folder run one at a time, in the order of their IDs.
  submit_once "next $1" "$next_name" singleton,afterok "$1" --kill-on-invalid-dep=yes \
    --{output,error}=rotorgas-next-%j.log ||
    echo "No further round could be arranged; submit the script again if runs are missing." >&2
}

if [ "$role" = task ] && [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
  exec sbatch "$@" -- "$0"
fi
unset "${!SQUEUE_@}" SLURM_TIME_FORMAT
ensemble+=(--threads "${SLURM_CPUS_PER_TASK:-1}")
[ "$role" = task ] || trap '' USR1 # the warning of the time limit must not end this script

case $role in
  task)
    read_options "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
    if [ "$SLURM_ARRAY_TASK_ID" = "${SLURM_ARRAY_TASK_MIN:-}" ]; then
      follow_array "$SLURM_ARRAY_JOB_ID"
    fi
    cd "$directory"
    # With exec, the warning of the time limit reaches the program, which makes its checkpoints.
    exec "${ensemble[@]}" --shard "$SLURM_ARRAY_TASK_ID/$tasks" "${shard_options[@]}"
    ;;
  merge)
    "${ensemble[@]}" --merge
    ;;
  next*)
    read_options "${role#next }_$((tasks - 1))" 2>/dev/null # it may be long forgotten
    status=0
    "${ensemble[@]}" --merge --quiet || status=$?
    [ $status = 75 ] || exit $status
    if is_queued "$next_name" runs_later; then
      echo "The next round is left to job $id."
      exit 0
    fi
    submit_once task "$name" afterok "$SLURM_JOB_ID" "$array" --kill-on-invalid-dep=yes
    echo "The target needs more or longer runs, which job $id does."
    # From now on, and not only once it starts, the round shows in the queue as this folder's.
    follow_array "$id"
    ;;
esac
)script";

std::string quoted_path(const std::filesystem::path& file) {
  return shell_quoted(std::filesystem::absolute(file).string());
}

/// Each task of an array runs one shard of the `config`, and a dependent job merges them.
std::string slurm_script(const SlurmOptions& job, const std::filesystem::path& config,
                         const std::filesystem::path& folder, bool has_target) {
  std::string command =
      fmt::format("{} ensemble {} --origin {} -o {}", shell_quoted(job.program.string()),
                  quoted_path(config), quoted_path(job.config), quoted_path(folder));
  for (const std::string& setting : job.overrides) command += " --set " + shell_quoted(setting);
  // Two more minutes let --walltime stop the task before Slurm's warning would.
  const std::string time_limit =
      job.walltime ? fmt::format("#SBATCH --time={:.0f}\n", std::ceil(*job.walltime / 60) + 2) : "";
  return fmt::format(slurm_head, fmt::arg("last", job.tasks - 1), fmt::arg("tasks", job.tasks),
                     fmt::arg("threads", job.threads), fmt::arg("time_limit", time_limit),
                     fmt::arg("directory", shell_quoted(std::filesystem::current_path().string())),
                     fmt::arg("command", command), fmt::arg("has_target", has_target),
                     fmt::arg("record", quoted_path(folder / "slurm.options")),
                     fmt::arg("folder_digest",
                              Digest().add(std::filesystem::canonical(folder).string()).value()),
                     fmt::arg("walltime",
                              job.walltime ? fmt::format(" --walltime {}", *job.walltime) : "")) +
         slurm_body;
}

/// It does not offer Remedy::replace, which would give up the ensemble's results too.
void require_unedited(const std::filesystem::path& script, const std::filesystem::path& config,
                      const std::string& config_text) {
  const bool edited_config =
      storage::is_present(config) && storage::read_text(config) != config_text;
  if (!edited_config && is_replaceable(script)) return;
  throw InputError((edited_config ? config : script).string() +
                   " has been changed, or was not written by this rotorgas; move it away first");
}

}  // namespace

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
  update_plan(sweep, folder, job.replace);
  storage::replace_text(config, sweep.text());
  const bool has_target =
      !sweep.target().errors.empty() || !sweep.points()[0].config.target.empty();
  DerivedFile output(script, job.replace);
  output.write(slurm_script(job, config, script.parent_path(), has_target));
  output.write(fmt::format("# {}\n", derived_seal));
  output.finish();
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script;
}

}  // namespace rotorgas
