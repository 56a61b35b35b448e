#include <tbb/task_arena.h>

#include <cstdio>
#include <exception>
#include <new>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "rotorgas/config/cost.hpp"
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
  commands.push_back(bench_command());
  return commands;
}

Status complain(const char* message, Status status) {
  std::fprintf(stderr, "rotorgas: error: %s\n", message);
  return status;
}

Status run_program(int argc, const char* const* argv) {
  try {
    const int cores = tbb::this_task_arena::max_concurrency();
    const int threads = usable_threads(cores);
    const auto work = [&] { return dispatch(all_commands(), argc, argv); };
    const Status status = threads < cores ? tbb::task_arena(threads).execute(work) : work();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return complain("cannot write to standard output", Status::failed);
    }
    return status;
  } catch (const InputError& error) {
    print_error(error);
    return Status::bad_input;
  } catch (const std::bad_alloc&) {
    return complain("out of memory", Status::failed);
  } catch (const std::exception& error) {
    print_error(error);
    return Status::failed;
  }
}

}  // namespace
}  // namespace rotorgas::cli

int main(int argc, char** argv) { return static_cast<int>(rotorgas::cli::run_program(argc, argv)); }
