// Round a stirrer or in a round container, a steady flow may be finer than the cells that learn it.
// What they miss is measured here, in much smaller cells: as the product of each body's thermal
// velocity with the mean of those that earlier looks found in its cell. Chance adds nothing to
// that.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/plane.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"

namespace rotorgas {
namespace {

constexpr double most_fine_flow = 0.05;
constexpr std::uint64_t fine_flow_stride = 4;

const TableKind fine_flow_table{
    .name = "fine_flow",
    .description =
        "The weight of each look times the sum of m v v of the heat, and times the part of that "
        "which is a steady flow, too fine to have been learnt"};

class FineFlow final : public Observable {
 public:
  explicit FineFlow(const RunContext& context)
      : context_(context), sums_(context.blocks.table(fine_flow_table, 2)) {
    const Box& box = context.physics.box;
    const double cells =
        std::clamp(static_cast<double>(free_count(context.physics)) / 3, 216.0, 4096.0);
    const double side = side_of(box, box.volume() / cells);
    for (std::size_t k = 0; k < box.dimensions; ++k)
      cells_[k] = static_cast<int>(std::clamp(box.size[k] / side + 0.5, 1.0, 64.0));
    earlier_.resize(std::size_t{4} * cells_[0] * cells_[1] * cells_[2]);
  }

  bool attends(const Stop& when) const override {
    return when.weight.thinned(fine_flow_stride) > 0;
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const double ratio = when.time > 0 ? std::exchange(looked_at_, when.time) / when.time : 0;
    std::vector<double> later = earlier_;
    for (double& sum : later) sum *= ratio * ratio;
    std::array<double, 2> row{};
    for (const Body& body : when.bodies()) {
      const std::size_t first = 4 * cell_of(body.position);
      const double mass = context_.mass(body);
      const Vec3 velocity = context_.thermal_velocity(body);
      const double* seen = &earlier_[first];
      row[0] += mass * dot(velocity, velocity);
      if (seen[3] > 0) row[1] += mass * dot(velocity, {seen[0], seen[1], seen[2]}) / seen[3];
      for (std::size_t k = 0; k < 3; ++k) later[first + k] += mass * velocity[k];
      later[first + 3] += mass;
    }
    sums_.add(row, when.weight.thinned(fine_flow_stride));
    earlier_ = std::move(later);
  }

  void serialize(Archive& archive) override {
    archive.value("fine_flow_time", looked_at_);
    archive.fixed("fine_flow", earlier_);
  }

 private:
  std::size_t cell_of(Vec3 position) const {
    int cell = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      if (cells_[k] == 1) continue;
      const double place = position[k] / context_.physics.box.size[k] * cells_[k];
      cell = cell * cells_[k] + static_cast<int>(std::clamp(place, 0.0, cells_[k] - 1.0));
    }
    return static_cast<std::size_t>(cell);
  }

  const RunContext& context_;
  BlockSums& sums_;
  std::array<int, 3> cells_{1, 1, 1};
  std::vector<double> earlier_;  ///< the momentum and the mass of each cell; the start fades
  double looked_at_ = 0;
};

std::unique_ptr<Observable> make_fine_flow(const RunContext& context) {
  const Physics& physics = context.physics;
  const bool is_bent = physics.box.round() || physics.has_held_bodies();
  const bool flows = std::ranges::count(flowing_axes(physics), true) > 0;
  return is_bent && flows && free_count(physics) > 0 ? construct<FineFlow>(context) : nullptr;
}

void object_to_fine_flow(Averages& averages) {
  const auto columns = averages.columns(fine_flow_table, 2);
  if (!columns) return;
  const Formula formula = ratio_or_zero((*columns)(1), (*columns)(0));
  const double share = averages.value(formula);
  if (!(share > 0 && share > 2 * averages.error(formula).error)) return;
  for (auto& [path, average] : averages.results) {
    if (average.heat != Heat::translation && average.heat != Heat::both) continue;
    if (average.verdict.withheld()) continue;
    average.doubt = norm({average.doubt, share * averages.value(average.formula), 0});
    if (share <= most_fine_flow) continue;
    const std::optional<double> last = average.verdict.last;
    average.verdict = withheld(
        fmt::format("{:.0f}% of the gas's motion is a flow that is too fine to be told from its "
                    "heat; more bodies or a slower drive would give it",
                    100 * share));
    average.verdict.last = last;
  }
}

}  // namespace

ObservableKind observe_fine_flow() {
  return {.make = make_fine_flow, .tables = {&fine_flow_table}, .object = object_to_fine_flow};
}

}  // namespace rotorgas
