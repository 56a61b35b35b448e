#include <tbb/task_arena.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>

#include "cli/command.hpp"
#include "cost/resources.hpp"
#include "rotorgas/model/errors.hpp"
#include "run/thread_room.hpp"

namespace rotorgas::cli {
namespace {

/// Unless --threads is given, a command gives way to a limit on threads, and leaves half of the
/// room that there is to others.
void fit_to_thread_limits(Command& command) {
  command.action = [action = command.action](const Arguments& arguments) {
    const int workers = tbb::this_task_arena::max_concurrency() - 1;
    const int room = arguments.has("--threads") ? workers : room_for_workers(workers);
    const auto work = [&] { return action(arguments); };
    return room < workers ? tbb::task_arena(room / 2 + 1).execute(work) : work();
  };
}

std::vector<Command> all_commands() {
  std::vector commands{run_command(),     check_command(),  ensemble_command(),
                       analyze_command(), report_command(), export_command(),
                       copy_command(),    impact_command(), bench_command()};
  for (Command& command : commands) fit_to_thread_limits(command);
  return commands;
}

Status complain(const char* message, Status status) {
  std::fprintf(stderr, "rotorgas: error: %s\n", message);
  return status;
}

/// Whether `error` is how the standard library or TBB says that a thread did not start.
bool is_thread_failure(const std::exception& error) {
  const auto* const of_system = dynamic_cast<const std::system_error*>(&error);
  return (of_system != nullptr && of_system->code() == std::errc::resource_unavailable_try_again) ||
         std::string_view(error.what()).starts_with("pthread_create");
}

/// Prints the exception that is being handled.
Status report_failure() {
  try {
    throw;
  } catch (const InputError& error) {
    print_error(error);
    return Status::bad_input;
  } catch (const std::bad_alloc&) {
    return complain("out of memory", Status::failed);
  } catch (const std::exception& error) {
    if (is_thread_failure(error)) return complain(thread_failure().c_str(), Status::failed);
    print_error(error);
    return Status::failed;
  }
}

/// Nothing can catch the failure of one of TBB's workers to start the next, which comes if the room
/// for it has been taken since the trial.
[[noreturn]] void end_with_failure() {
  static std::mutex first;
  first.lock();
  if (!std::current_exception()) std::abort();
  std::_Exit(static_cast<int>(report_failure()));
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
  } catch (const std::exception&) {
    return report_failure();
  }
}

}  // namespace
}  // namespace rotorgas::cli

int main(int argc, char** argv) {
  std::set_terminate(rotorgas::cli::end_with_failure);
  return static_cast<int>(rotorgas::cli::run_program(argc, argv));
}
