// A large inelastic gas forms vortices, clusters or shear bands of its own, and a blade leaves a
// wake. That flow is unsteady, and has no scale below which the rest is plainly heat. So it is not
// taken out but measured, as the share of the energy that lies in the mean motion of cells, beyond
// what chance puts there.

#include <fmt/core.h>

#include <algorithm>

#include "model/drives/drive.hpp"
#include "model/plane.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"

namespace rotorgas {
namespace {

constexpr double bodies_in_cell = 12;
constexpr double most_flow_share = 0.2;

const TableKind flow_share_table{
    .name = "flow_share",
    .description =
        "The weight of the looks, and that times the share of the energy of translation "
        "that is an unsteady flow"};

class FlowShare final : public Observable {
 public:
  explicit FlowShare(const RunContext& context)
      : context_(context), sums_(context.blocks.table(flow_share_table, 2)) {
    const Box& box = context.physics.box;
    const double cells = static_cast<double>(free_count(context.physics)) / bodies_in_cell;
    const double side = side_of(box, context.physics.volume() / cells);
    for (std::size_t k = 0; k < box.dimensions; ++k) {
      cells_[k] = static_cast<std::size_t>(std::clamp(box.size[k] / side + 0.5, 1.0, cells));
    }
  }

  bool attends(const Stop& when) const override { return when.weight.thinned(8) > 0; }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const Box& box = context_.physics.box;
    std::vector<std::pair<double, Vec3>> cells(cells_[0] * cells_[1] * cells_[2]);
    double energy = 0;
    for (const Body& body : when.bodies()) {
      std::size_t cell = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        const auto count = static_cast<double>(cells_[k]);
        const double place = std::clamp(body.position[k] / box.size[k] * count, 0.0, count - 1);
        cell = cell * cells_[k] + static_cast<std::size_t>(place);
      }
      const double mass = context_.mass(body);
      const Vec3 velocity = context_.thermal_velocity(body);
      cells[cell].first += mass;
      cells[cell].second += velocity * mass;
      energy += mass * dot(velocity, velocity);
    }
    const auto bodies = static_cast<double>(when.bodies().size());
    double left = energy;
    double free = bodies;
    for (const auto& [mass, momentum] : cells) {
      if (mass == 0) continue;
      left -= dot(momentum, momentum / mass);
      --free;
    }
    if (!(energy > 0 && free > 0)) return;
    sums_.add(std::array{1.0, 1 - (left / free) / (energy / (bodies - 1))}, when.weight.thinned(8));
  }

 private:
  const RunContext& context_;
  BlockSums& sums_;
  std::array<std::size_t, 3> cells_{1, 1, 1};
};

std::unique_ptr<Observable> make_flow_share(const RunContext& context) {
  const Physics& physics = context.physics;
  const bool unstable = context.fate == Fate::cools || has_stirrer(physics) ||
                        (physics.box.shear_rate != 0 && is_dissipative(physics));
  return unstable && free_count(physics) >= 64 ? construct<FlowShare>(context) : nullptr;
}

void object_to_flow(Averages& averages) {
  const auto columns = averages.columns(flow_share_table, 2);
  const double share = columns ? averages.value(ratio_or_zero((*columns)(1), (*columns)(0))) : 0;
  if (share <= most_flow_share) return;
  const bool is_stirred = has_stirrer(averages.physics);
  for (auto& [path, average] : averages.results) {
    if (average.heat != Heat::translation && average.heat != Heat::both) continue;
    const std::optional<double> last = average.verdict.last;
    average.verdict = withheld(
        fmt::format("the gas has formed {}, and {:.0f}% of its motion is that flow and not heat; a "
                    "{} would give it",
                    is_stirred ? "wakes or clusters" : "vortices, clusters or bands", 100 * share,
                    is_stirred ? "slower stirrer or a more elastic gas"
                               : "smaller or more elastic gas, or an earlier span,"));
    average.verdict.last = last;
  }
}

}  // namespace

ObservableKind observe_flow_share() {
  return {.make = make_flow_share, .tables = {&flow_share_table}, .object = object_to_flow};
}

}  // namespace rotorgas
