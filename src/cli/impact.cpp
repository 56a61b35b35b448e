#include <fmt/core.h>

#include "cli/command.hpp"
#include "rotorgas/impact/cases.hpp"

namespace rotorgas::cli {

Command impact_command() {
  return {"impact",
          "Solve single impacts of any rigid bodies, in 3 or any number of dimensions",
          {"rotorgas impact configs/impact.json"},
          {{"CASE", Option::Kind::required,
            R"(A JSON file with one impact, or {"cases": [...]}; - reads standard input)"}},
          [](const Arguments& arguments) {
            const std::string name = arguments.text("CASE");
            fmt::print("{}", solve_json_file(name == "-" ? "/dev/stdin" : name));
            return Status::done;
          }};
}

}  // namespace rotorgas::cli
