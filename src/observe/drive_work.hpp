#pragma once

// The work that moving walls and shear do on a gas.
//
// A wall's is its velocity times its impulses. With c a velocity against the shear flow, that of
// shear is exactly
//
//   -rate (integral of the sum of m c_x c_y + sum of J_x (y_a - y_b) over impacts)
//
// and not made symmetric, since spin takes up the difference. It is worked out from the stress and
// not from the energy, so the books check one against the other.

#include <span>
#include <vector>

#include "observe/run_context.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {

/// The stored array of the work so far, with a column for each face and then one for shear.
inline constexpr const char* work_path = "drives/work";
inline constexpr std::size_t shear_column = 6;
inline constexpr std::size_t work_columns = 7;

class DriveWork {
 public:
  explicit DriveWork(const RunContext& context);

  static bool is_done_on(const Physics& physics) {
    return physics.has_moving_wall() || physics.box.shear_rate != 0;
  }

  void accept(std::span<const Impact> impacts);
  void look(std::span<const Body> bodies);
  /// Ends a sample at `time`, and gives the work so far by column.
  const std::vector<ExactSum>& sample(double time);
  /// The same between samples, when that of shear is not known.
  const std::vector<ExactSum>& so_far() { return work_.gather().sums; }
  void serialize(Archive& archive);

 private:
  const RunContext& context_;
  double rate_;
  double began_ = 0;  ///< the time of the last sample
  SharedTally work_{work_columns, 0};
  SharedTally moments_{2, 0};  ///< the sums of m c_x c_y and of m c_y^2
};

}  // namespace rotorgas
