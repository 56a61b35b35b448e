#include <fmt/core.h>

#include "cli/command.hpp"
#include "rotorgas/analysis/check.hpp"

namespace rotorgas::cli {
namespace {

Status check(const Arguments& arguments) {
  const CheckOptions options{.overrides = arguments.list("--set"), .warn = print_warning};
  fmt::print("{}", check_text(check_config_file(arguments.text("CONFIG"), options)));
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
