// Whether this machine can hold a run.

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "rotorgas/model/errors.hpp"
#include "rotorgas/setup/cost.hpp"

namespace rotorgas {
namespace {

/// The least limit of this process's control groups, which is how Slurm and containers set theirs.
double control_group_memory(double limit) {
  const auto lower_to = [&](const std::filesystem::path& file) {
    double bytes = 0;
    if (std::ifstream(file) >> bytes && bytes > 0) limit = std::min(limit, bytes);
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::") && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path group = line.substr(std::min(line.find('/'), line.size() - 1) + 1);
    for (bool top = false; !top; group = group.parent_path()) {
      top = !group.has_relative_path();
      lower_to("/sys/fs/cgroup" / group / "memory.max");
      lower_to("/sys/fs/cgroup/memory" / group / "memory.limit_in_bytes");
    }
  }
  return limit;
}

}  // namespace

double usable_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return control_group_memory(bytes);
}

void require_room(const Cost& cost, const std::filesystem::path& folder) {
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
