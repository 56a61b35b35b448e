#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "rotorgas/analysis/check.hpp"
#include "rotorgas/analysis/throughput.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::cli {
namespace {

std::vector<NamedConfig> gases_to_time(const Arguments& arguments) {
  if (!arguments.has("CONFIG")) {
    if (arguments.has("--set")) throw InputError("--set changes a config, and none is given");
    return standard_gases();
  }
  const std::filesystem::path file = arguments.text("CONFIG");
  const CheckOptions options{.overrides = arguments.list("--set"), .warn = print_warning};
  return {{file.stem().string(), check_config_file(file, options).config}};
}

Status bench(const Arguments& arguments) {
  const double seconds = arguments.number("--seconds", 0.01).value_or(60);
  StopRequest request(arguments);
  const std::vector<NamedConfig> gases = gases_to_time(arguments);
  request.has_work_to_save = true;  // a temporary folder to remove
  std::vector<Throughput> cases;
  on_threads(arguments, [&] {
    cases = measure_throughput(gases, seconds, [&] { return request.wanted(true); });
  });
  fmt::print("{}", (arguments.has("--json") ? throughput_json : throughput_text)(cases));
  return request.wanted(true) ? Status::stopped : Status::done;
}

}  // namespace

Command bench_command() {
  using Kind = Option::Kind;
  return {"bench",
          "Time standard gases, or your own, and say how best to use this machine",
          {"rotorgas bench", "rotorgas bench configs/mixture.toml --seconds 20 --json"},
          {{"CONFIG", Kind::value, "A config to time; of a sweep, its first point"},
           {"--seconds", Kind::value, "For the whole command, 60 by default", "SECONDS"},
           {"--set", Kind::repeated, "Override a key of the config", "KEY=VALUE"},
           {"--threads", Kind::value, "The most threads to try, by default all", "N"},
           {"--json", Kind::flag, "Print JSON"}},
          bench};
}

}  // namespace rotorgas::cli
