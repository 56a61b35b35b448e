#include "cost/resources.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// The folders of this process's control groups and of all above them, which is where Slurm and
/// containers set their limits. Version 1 has a tree for each `controller`.
std::vector<std::filesystem::path> control_groups(const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::vector<std::string_view> controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::ranges::count(controllers, controller) == 0) continue;
    std::filesystem::path group = std::filesystem::path(fields[2]).relative_path();
    for (bool top = false; !top; group = group.parent_path()) {
      top = !group.has_relative_path();
      folders.push_back("/sys/fs/cgroup" / group);
      folders.push_back("/sys/fs/cgroup" / (controller / group));
    }
  }
  return folders;
}

/// 0 unless the variable holds a number.
double environment_number(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? 0 : parse_number(text).value_or(0);
}

/// The bytes that `ulimit -v` allows; 0 for any number.
double address_limit() {
  rlimit limit{};
  const bool limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return limited ? static_cast<double>(limit.rlim_cur) : 0;
}

/// A `limit` that is not positive stands for none.
void lower_to(double& value, double limit) {
  if (limit > 0) value = std::min(value, limit);
}

}  // namespace

double usable_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
  lower_to(bytes, address_limit());
  for (const std::filesystem::path& group : control_groups("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double limit = 0; std::ifstream(group / file) >> limit) lower_to(bytes, limit);
    }
  }
  // Without control groups, Slurm kills a job that passes what it asked for.
  constexpr double megabyte = 1 << 20;
  const double cpus = std::max(
      {environment_number("SLURM_CPUS_ON_NODE"), environment_number("SLURM_CPUS_PER_TASK"), 1.0});
  const double of_node = environment_number("SLURM_MEM_PER_NODE");
  lower_to(bytes,
           megabyte * (of_node > 0 ? of_node : cpus * environment_number("SLURM_MEM_PER_CPU")));
  return bytes;
}

int usable_threads(int cores) {
  double threads = cores;
  for (const std::filesystem::path& group : control_groups("cpu")) {
    double quota = 0;
    double period = 0;
    if ((std::ifstream(group / "cpu.max") >> quota >> period) ||
        ((std::ifstream(group / "cpu.cfs_quota_us") >> quota) &&
         (std::ifstream(group / "cpu.cfs_period_us") >> period))) {
      lower_to(threads, quota / period);
    }
  }
  const double of_task = environment_number("SLURM_CPUS_PER_TASK");
  lower_to(threads, of_task > 0 ? of_task : environment_number("SLURM_CPUS_ON_NODE"));
  // A thread's stack and heap reserve 70 MB of addresses, and most should be left for the bodies.
  lower_to(threads, address_limit() / 250e6);
  return static_cast<int>(std::ceil(threads));
}

void require_resources(const Cost& cost, const std::filesystem::path& folder) {
  if (const double usable = usable_memory(); cost.memory > usable) {
    throw InputError(
        fmt::format("this needs about {} of memory, and the limit here is {}; lower "
                    "the count of bodies",
                    bytes_text(cost.memory), bytes_text(usable)));
  }
  std::error_code unknown;
  std::filesystem::path existing = std::filesystem::absolute(folder / ".", unknown);
  while (existing.has_relative_path() && !std::filesystem::exists(existing, unknown)) {
    existing = existing.parent_path();
  }
  const auto space = std::filesystem::space(existing, unknown);
  // Some network file systems report no size at all.
  if (unknown || space.capacity == 0 || cost.disk <= static_cast<double>(space.available)) return;
  throw InputError(
      fmt::format("the output needs about {} of disk, and {} has {} free; raise "
                  "output.snapshot_interval or output.sample_interval",
                  bytes_text(cost.disk), existing.lexically_normal().string(),
                  bytes_text(static_cast<double>(space.available))));
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace rotorgas
