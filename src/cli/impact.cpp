#include <fmt/core.h>

#include "cli/command.hpp"
#include "setup/impact_case.hpp"
#include "setup/limits.hpp"
#include "setup/text.hpp"

namespace rotorgas::cli {

Command impact_command() {
  return {"impact",
          "Solve single impacts of any rigid bodies, in 3 or any number of dimensions",
          {"rotorgas impact configs/impact.json"},
          {{"CASE", Option::Kind::required,
            R"(A JSON file with one impact, or {"cases": [...]}; - reads standard input)"}},
          [](const Arguments& arguments) {
            const std::string name = arguments.text("CASE");
            const std::string file = name == "-" ? "/dev/stdin" : name;
            fmt::print("{}", solve_json_cases(read_bytes(file, limits::config_bytes), file));
            return Status::done;
          }};
}

}  // namespace rotorgas::cli
