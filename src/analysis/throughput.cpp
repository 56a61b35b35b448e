// A case is timed through run() itself, so that its figure holds all that a user's run would pay
// for. A run that outlasts its turn is stopped, and bears that share of its set-up which it has
// done of its length.

#include "rotorgas/analysis/throughput.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <system_error>

#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas {
namespace {

double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class ScratchFolder {
 public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "rotorgas-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make the folder " + path_);
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string file(int replica) const { return fmt::format("{}/{}.h5md", path_, replica); }

 private:
  std::string path_;
};

struct Timing {
  double impacts_per_second = 0;
  double set_up = 0;  ///< seconds until the first impacts of a run
};

/// Runs `whole`, again and again if it is short, for `turn` seconds.
Timing time_runs(const Config& whole, const std::string& file, double turn,
                 const std::function<bool()>& stop) {
  // The disk need not hold the output of the part that no turn could reach.
  Config config = whole;
  config.time = expected_time(whole);
  config.target.clear();
  config.max_time = 0;
  const double length = whole_time(config);
  // Stages are timed from the first on, until the turn is over.
  if (config.stages.empty())
    config.time *= std::min(1.0, 50 * (turn + 1) / estimate_cost(whole).seconds);
  if (config.equilibration >= config.time) config.equilibration = 0;

  const double end = clock_seconds() + turn;
  Timing timing;
  double impacts = 0;
  double seconds = 0;
  do {
    const double began = clock_seconds();
    double under_way = began;
    double latest = began;
    RunProgress first;
    RunProgress last;
    const auto follow = [&](const RunProgress& now) {
      latest = clock_seconds();
      last = now;
      if (first.time > 0) return;
      first = now;
      under_way = latest;
    };
    const auto is_over = [&] {
      const bool sampled = last.time > first.time && latest >= under_way + turn / 4;
      return (stop && stop()) || (latest >= end && (sampled || seconds > 0));
    };
    if (run(config, file, {IfExists::replace, is_over, follow}) == RunStatus::finished) {
      impacts += static_cast<double>(last.impacts);
      seconds += clock_seconds() - began;
    } else if (seconds == 0) {
      impacts = static_cast<double>(last.impacts - first.impacts);
      seconds = latest - under_way + (under_way - began) * (last.time - first.time) / length;
    }
    timing.set_up = std::max(timing.set_up, under_way - began);
  } while (clock_seconds() < end && !(stop && stop()));
  timing.impacts_per_second = seconds > 0 ? impacts / seconds : 0;
  return timing;
}

Timing time_case(const Config& config, const Throughput& which, double turn,
                 const std::function<bool()>& stop) {
  const ScratchFolder folder;
  std::vector<std::future<Timing>> replicas;
  replicas.reserve(which.replicas);
  for (int replica = 0; replica < which.replicas; ++replica) {
    replicas.push_back(std::async(std::launch::async, [&, replica] {
      return tbb::task_arena(which.threads / which.replicas).execute([&] {
        return time_runs(config, folder.file(replica), turn, stop);
      });
    }));
  }
  Timing all;
  for (std::future<Timing>& replica : replicas) {
    const Timing one = replica.get();
    all = {all.impacts_per_second + one.impacts_per_second, std::max(all.set_up, one.set_up)};
  }
  return all;
}

std::vector<Throughput> cases_of(const NamedConfig& gas) {
  const int most = tbb::this_task_arena::max_concurrency();
  const std::size_t bodies = gas.config.physics.body_count();
  std::vector<Throughput> cases;
  for (int threads = 1; threads < 2 * most; threads *= 2) {
    cases.push_back({gas.name, bodies, std::min(threads, most)});
  }
  const double fitting = 0.8 * usable_memory() / estimate_cost(gas.config).memory;
  const int replicas = static_cast<int>(std::min<double>(most, fitting));
  if (replicas > 1) cases.push_back({gas.name, bodies, most / replicas * replicas, replicas});
  return cases;
}

}  // namespace

std::vector<NamedConfig> standard_gases() {
  // Each lasts about a minute, which gives it the output of an ordinary run.
  const auto gas = [](const char* shape, double packing, int count, double time) {
    return NamedConfig{
        fmt::format("{}s at packing {}", shape, packing),
        parse_config(fmt::format("box = {{packing_fraction = {}, boundary = 'periodic'}}\n"
                                 "species.body = {{shape = '{}', count = {}}}\nrun.time = {}",
                                 packing, shape, count, time))};
  };
  std::vector gases{gas("rotor", 0.3, 4000, 1000), gas("sphere", 0.3, 4000, 4000),
                    gas("rotor", 0.001, 4000, 500000), gas("rotor", 0.3, 32000, 100)};
  gases.back().name = "many " + gases.back().name;
  return gases;
}

std::vector<Throughput> measure_throughput(const std::vector<NamedConfig>& gases, double seconds,
                                           const std::function<bool()>& stop) {
  const double end = clock_seconds() + seconds;
  double waiting = 0;
  for (const NamedConfig& gas : gases) waiting += static_cast<double>(cases_of(gas).size());
  std::vector<Throughput> measured;
  for (const NamedConfig& gas : gases) {
    double set_up = 0;
    for (Throughput which : cases_of(gas)) {
      const double left = std::max(end - clock_seconds(), 0.0);
      const double turn = left / waiting--;
      if (!measured.empty() && left <= set_up) continue;
      const Timing timing = time_case(gas.config, which, turn, stop);
      if (stop && stop()) return measured;
      set_up = timing.set_up;
      which.impacts_per_second = timing.impacts_per_second;
      measured.push_back(which);
    }
  }
  return measured;
}

}  // namespace rotorgas
