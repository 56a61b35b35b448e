#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "rotorgas/analysis/check.hpp"
#include "start/interruption.hpp"

namespace rotorgas::cli {
namespace {

Status check(const Arguments& arguments) {
  ProgressLine line(false);
  const InterruptibleStart watched({}, [&](const std::string& state) { line.prepare(state); });
  const auto warn = [&](const std::string& warning) {
    line.clear();
    print_warning(warning);
  };
  const CheckOptions options{.overrides = arguments.list("--set"), .warn = warn};
  const ConfigCheck checked = check_config_file(arguments.text("CONFIG"), options);
  line.clear();
  fmt::print("{}", check_text(checked));
  return Status::done;
}

}  // namespace

Command check_command() {
  return {"check",
          "Validate a config, and print it in full with estimates of what it will cost",
          {"rotorgas check configs/mixture.toml",
           "rotorgas check configs/mixture.toml --set species.rotor.count=1e4 > larger.toml"},
          {{"CONFIG", Option::Kind::required, "The TOML config"},
           {"--set", Option::Kind::repeated, "Override a key of the config", "KEY=VALUE"}},
          check};
}

}  // namespace rotorgas::cli
