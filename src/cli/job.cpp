#include "cli/job.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "run/stop_signals.hpp"
#include "run/thread_room.hpp"

namespace rotorgas::cli {
namespace {

std::atomic<int> received_signal = 0;

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) { received_signal = number; };
  action.sa_flags = SA_RESTART;
  for (const StopSignal& signal : stop_signals) {
    struct sigaction before {};
    sigaction(signal.number, &action, &before);
    const bool under_nohup = signal.number == SIGHUP && before.sa_handler == SIG_IGN;
    if (under_nohup) sigaction(SIGHUP, &before, nullptr);
  }
  // Neither a closed pipe for the progress nor a limit on file sizes should kill a run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

std::vector<Option> with_job_options(std::vector<Option> own, const std::string& force_help) {
  using Kind = Option::Kind;
  own.insert(
      own.end(),
      {{"--set", Kind::repeated, "Override a key of the config", "KEY=VALUE"},
       {"--threads", Kind::value, "Threads to use, by default all; never changes a result", "N"},
       {"--walltime", Kind::value, "Make a checkpoint and exit 75 after this long", "SECONDS"},
       {"--force", Kind::flag, force_help},
       {"-q,--quiet", Kind::flag, "Print only warnings and errors"}});
  return own;
}

void on_threads(const Arguments& arguments, const std::function<void()>& work) {
  const auto threads = arguments.integer("--threads", 1, 4096);
  if (!threads) return work();
  const int workers = static_cast<int>(*threads) - 1;
  if (const int room = room_for_workers(workers); room < workers) {
    refuse_threads(workers + 1, room + 1);
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, *threads);
  tbb::task_arena(workers + 1).execute(work);
}

StopRequest::StopRequest(const Arguments& arguments) {
  if (const auto seconds = arguments.number("--walltime", 0)) {
    deadline_ = Clock::now() +
                std::chrono::milliseconds(static_cast<std::int64_t>(std::min(*seconds, 1e9) * 1e3));
  }
  catch_stop_signals();
  watcher_ = std::jthread([this](const std::stop_token& ended) {
    constexpr std::chrono::milliseconds tick(250);
    constexpr int patience = 10;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    for (int unanswered = 0; unanswered < patience;) {
      if (alarm.wait_for(lock, ended, tick, [&] { return ended.stop_requested(); })) return;
      unanswered = wanted(!outlasts_walltime) && !has_work_to_save ? unanswered + 1 : 0;
    }
    std::fprintf(stderr, "\nStopped by %s; nothing is lost.\n", reason().c_str());
    std::_Exit(static_cast<int>(Status::stopped));
  });
}

bool StopRequest::wanted(bool gained) const {
  return received_signal != 0 || (gained && deadline_ && Clock::now() >= *deadline_);
}

std::string StopRequest::reason() {
  const char* const name = stop_signal_name(received_signal);
  return name == nullptr ? "--walltime" : name;
}

}  // namespace rotorgas::cli
