// Checking a config, running it, and solving single impacts.

#include <map>
#include <utility>

#include "cost/run_size.hpp"
#include "observe/target.hpp"
#include "python/binding.hpp"
#include "rotorgas/analysis/check.hpp"
#include "rotorgas/analysis/summary.hpp"
#include "rotorgas/analysis/throughput.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/impact/cases.hpp"
#include "rotorgas/run/run.hpp"
#include "start/interruption.hpp"

namespace rotorgas::python {
namespace {

/// Says whether the run is finished.
bool run_one(Job& job, const ConfigSource& source, const Path& output, bool resume, bool force) {
  const std::string text = source.contents();
  const Config config = resume ? parse_config_to_resume(text, source.file, source.overrides, output)
                               : parse_config(text, source.file, source.overrides);
  for (const std::string& warning : config.warnings) job.warn(warning);
  job.goal = whole_time(config);
  std::optional<std::int64_t> earlier_impacts;
  const RunOptions options{.if_exists = resume  ? IfExists::resume
                                        : force ? IfExists::replace
                                                : IfExists::refuse,
                           .stop = [&] { return job.stopping(); },
                           .progress =
                               [&](const RunProgress& now) {
                                 if (!earlier_impacts) earlier_impacts = now.impacts;
                                 job.done = now.time < now.end ? now.time / now.end : 1;
                                 job.goal = now.end;
                                 job.set_targets(now.targets);
                                 job.reached = now.time;
                                 job.impacts = now.impacts - *earlier_impacts;
                               },
                           .warn = [&](const std::string& warning) { job.warn(warning); }};
  const RunStatus status = run(config, output, options);
  if (status != RunStatus::stopped && !config.target.empty()) {
    for (const std::string& line : unmet_targets(summarize(StoredRun(output)))) job.warn(line);
  }
  return status != RunStatus::stopped;
}

/// Says whether the runs were merged into ensemble.h5.
bool run_many(Job& job, const ConfigSource& source, const Path& folder,
              std::pair<std::size_t, std::size_t> shard, bool force) {
  const Sweep sweep = Sweep::parse(source.contents(), source.file, source.overrides);
  for (const std::string& warning : sweep.warnings()) job.warn(warning);
  const EnsembleOptions options{.shard = {shard.first, shard.second},
                                .replace = force,
                                .stop = [&] { return job.stopping(); },
                                .progress =
                                    [&](const EnsembleProgress& now) {
                                      job.done = now.done;
                                      job.set_targets(now.targets);
                                      job.reached = static_cast<double>(now.finished);
                                      job.goal = static_cast<double>(now.runs);
                                      job.impacts = now.impacts;
                                    },
                                .warn = [&](const std::string& warning) { job.warn(warning); }};
  const EnsembleProgress share = run_ensemble(sweep, folder, options);
  if (share.finished + share.failed != share.runs || !has_ended(folder)) return false;
  const EnsembleProgress merged = merge_ensemble(folder, options.stop);
  for (const std::string& line : merged.warnings) job.warn(line);
  for (const std::string& line : merged.unmet_targets) job.warn(line);
  return !merged.was_cut_short;
}

ConfigCheck checked(Job& job, const ConfigSource& source) {
  const InterruptibleStart interruptible([&] { return job.stopping(); });
  const CheckOptions options{.overrides = source.overrides,
                             .warn = [&](const std::string& warning) { job.warn(warning); }};
  return check_config_text(source.contents(), source.file, options);
}

/// The text that the command prints, and the cost.
std::pair<std::string, std::map<std::string, double>> check_one(Job& job,
                                                                const ConfigSource& source) {
  const ConfigCheck check = computed(0, [&] { return checked(job, source); });
  if (!check.cost.doubt.empty()) job.warn("the cost may be far off: " + check.cost.doubt);
  const Cost& cost = check.cost;
  return {check_text(check),
          {{"impacts", cost.impacts},
           {"seconds", cost.seconds},
           {"frames", cost.frames},
           {"samples", cost.samples},
           {"memory", cost.memory},
           {"disk", cost.disk}}};
}

std::string bench_json(Job& job, const std::optional<ConfigSource>& source, double seconds) {
  std::vector<NamedConfig> gases = standard_gases();
  if (source)
    gases = {
        {source->text ? "config" : source->file.stem().string(), checked(job, *source).config}};
  return throughput_json(measure_throughput(gases, seconds, [&] { return job.stopping(); }));
}

}  // namespace

void Job::warn(const std::string& warning) {
  const std::scoped_lock lock(mutex_);
  warnings_.push_back(warning);
}

void Job::set_targets(const std::vector<TargetResult>& targets) {
  const std::scoped_lock lock(mutex_);
  targets_ = targets;
}

std::map<std::string, std::optional<double>> Job::errors() {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::optional<double>> all;
  for (const TargetResult& result : targets_) all[target_name(result.path)] = result.reached;
  return all;
}

std::vector<std::string> Job::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

void bind_jobs(py::module_& module) {
  py::class_<ConfigSource>(module, "ConfigSource")
      .def(py::init<Path, std::optional<std::string>, std::vector<std::string>>());
  py::class_<SignalHold>(module, "SignalHold")
      .def(py::init<>())
      .def("release", &SignalHold::release)
      .def_static("any", &SignalHold::any);
  py::class_<Job>(module, "Job")
      .def(py::init<>())
      .def("stop", &Job::stop)
      .def("progress",
           [](const Job& job) {
             return py::make_tuple(job.done.load(), job.reached.load(), job.goal.load(),
                                   job.impacts.load());
           })
      .def("errors", &Job::errors)
      .def("take_warnings", [](Job& job) {
        py::list worded;
        for (const std::string& warning : job.take_warnings()) {
          worded.append(in_python_terms(warning));
        }
        return worded;
      });
  module.def("run", with_threads(run_one));
  module.def("ensemble", with_threads(run_many));
  module.def("check", check_one);
  module.def("bench", with_threads(bench_json));
  module.def("solve_cases", solve_json_cases, WithoutGil());
  module.def("solve_file", solve_json_file, WithoutGil());
}

}  // namespace rotorgas::python
