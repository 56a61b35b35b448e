#include <cstdio>
#include <exception>
#include <new>

#include "cli/command.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(run_command());
  commands.push_back(check_command());
  commands.push_back(ensemble_command());
  commands.push_back(analyze_command());
  commands.push_back(report_command());
  commands.push_back(export_command());
  commands.push_back(copy_command());
  commands.push_back(impact_command());
  return commands;
}

Status complain(const char* message, Status status) {
  std::fprintf(stderr, "rotorgas: error: %s\n", message);
  return status;
}

Status run_program(int argc, const char* const* argv) {
  try {
    const Status status = dispatch(all_commands(), argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return complain("cannot write to standard output", Status::failed);
    }
    return status;
  } catch (const InputError& error) {
    return complain(error.what(), Status::bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", Status::failed);
  } catch (const std::exception& error) {
    return complain(error.what(), Status::failed);
  }
}

}  // namespace
}  // namespace rotorgas::cli

int main(int argc, char** argv) { return static_cast<int>(rotorgas::cli::run_program(argc, argv)); }
