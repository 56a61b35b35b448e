#pragma once

// The work that the drives do on a gas, added up as each of them says.

#include <algorithm>
#include <span>
#include <vector>

#include "model/drives/drive.hpp"
#include "observe/run_context.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {

/// The stored array of the work so far, by Drive::column.
inline constexpr const char* work_path = "drives/work";

class DriveWork {
 public:
  explicit DriveWork(const RunContext& context);

  static bool is_done_on(const Physics& physics) {
    return std::ranges::any_of(drives_of(physics), [](auto& one) { return one.work != nullptr; });
  }

  void accept(std::span<const Impact> impacts);
  void look(std::span<const Body> bodies);
  /// Ends a sample at `time`, and gives the work so far by column.
  const std::vector<ExactSum>& sample(double time);
  /// The same between samples, when the work in flight is not known.
  const std::vector<ExactSum>& so_far() { return work_.gather().sums; }
  void serialize(Archive& archive);

 private:
  const RunContext& context_;
  std::vector<Drive> drives_;
  double began_ = 0;  ///< the time of the last sample
  SharedTally work_{work_columns, 0};
  SharedTally moments_{2, 0};  ///< of Drive::flight_terms
};

}  // namespace rotorgas
