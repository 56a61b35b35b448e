// The angular momentum of the gas about the centre of a round container, spins included, and the
// torque that it exerts on a curved wall with friction.

#include <algorithm>

#include "model/drives/drive.hpp"
#include "model/swirl.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

constexpr const char* angular_momentum_path = "container/angular_momentum";

struct TurnColumn {
  enum : std::size_t { torque, weight = 3, momentum, count };
};

const TableKind angular_momentum_table{
    .name = "angular_momentum",
    .description =
        "The integrals of the torque on the curved wall; the weight of the looks, and that times "
        "the angular momentum about z, or about the axis of a stirrer that the gas turns with"};

bool has_rough_side(const Physics& physics) {
  return physics.box.round() && physics.walls[side_face].law.grips();
}

bool is_turned(const Physics& physics) {
  return is_turned_by_wall(physics) || turns_rigidly(physics);
}

Vec3 turning_axis(const Freedom& freedom) {
  const Vec3 rotation = freedom.rotation;
  return rotation.x != 0 || rotation.y != 0 ? normalized(rotation) : Vec3{0, 0, 1};
}

class AngularMomentum final : public Observable {
 public:
  explicit AngularMomentum(const RunContext& context)
      : context_(context), sums_(context.blocks.table(angular_momentum_table, TurnColumn::count)) {}

  bool attends(const Stop& when) const override {
    return when.is_sample || (averaged_ && (when.weight.looks() || when.ends_block));
  }

  void accept(std::span<const Impact> impacts) override {
    if (!rough_) return;
    auto& sums = torques_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::wall || impact.face != side_face) continue;
      const Vec3 torque = cross(impact.impulse, impact.lever);
      for (std::size_t k = 0; k < 3; ++k) sums[k].add(torque[k]);
    }
  }

  void look(std::span<const Body> bodies) override {
    auto& sums = momenta_.local().sums;
    const Vec3 centre = context_.physics.box.centre();
    for (const Body& body : bodies) {
      const Species& kind = context_.physics.species[body.species];
      Vec3 spin = spin_momentum(kind, body, body.angular_velocity);
      if (kind.axle) spin = *kind.axle * dot(spin, *kind.axle);
      const Vec3 whole = cross(body.position - centre, body.velocity * context_.mass(body)) + spin;
      for (std::size_t k = 0; k < 3; ++k) sums[k].add(whole[k]);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> momentum = momenta_.take_sums();
    if (when.is_sample) {
      rows.put(angular_momentum_path, momentum, {1, 3},
               "The angular momentum of the gas about the container's centre, spins included");
    }
    if (!averaged_) return;
    std::vector<double> row = torques_.take_sums();
    const double along =
        dot({momentum[0], momentum[1], momentum[2]}, turning_axis(context_.freedom));
    row.insert(row.end(), {when.weight.time, when.weight.time * along});
    sums_.add(row);
  }

  void serialize(Archive& archive) override { torques_.serialize(archive, "wall_torque"); }

 private:
  const RunContext& context_;
  BlockSums& sums_;
  bool rough_ = has_rough_side(context_.physics);
  bool averaged_ = rough_ || is_turned(context_.physics);
  SharedTally momenta_{3, 0};
  SharedTally torques_{3, 0};
};

std::unique_ptr<Observable> make_angular_momentum(const RunContext& context) {
  return context.physics.box.round() ? construct<AngularMomentum>(context) : nullptr;
}

void average_angular_momentum(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(angular_momentum_table, TurnColumn::count);
  if (!columns) return;
  if (is_turned(physics)) {
    averages.put("angular_momentum", {.formula = ratio_of((*columns)(TurnColumn::momentum),
                                                          (*columns)(TurnColumn::weight)),
                                      .course = Course::decisive,
                                      .looked_at = true});
  }
  if (!has_rough_side(physics)) return;
  // About an axis on which nothing else acts, the torque is the change of the angular momentum.
  const bool is_stored_up = std::ranges::count(Freedom(physics).swirl_axes, Vec3{0, 0, 1}) > 0 &&
                            !physics.has_noise() && !has_stirrer(physics);
  for (std::size_t k = physics.box.curves(2) ? 0 : 2; k < 3; ++k) {
    averages.put(std::string("wall_torque/") + "xyz" [k], {
      .formula = averages.rate_of((*columns)(TurnColumn::torque + k)), .scale = Scale::load,
      .swings = is_stored_up && k == 2,
      .event = typical_impulse(averages) * physics.box.radius() / 2
    });
  }
}

void plot_angular_momentum(PlotMaker& plots) {
  plots.begin("Angular momentum", "time", "about the container's centre", 35);
  plots.add_parts("L", angular_momentum_path, 0);
}

std::string rough_side_obstacle(const Physics& physics) {
  return has_rough_side(physics) ? "" : "a curved wall with friction";
}

std::string turning_side_obstacle(const Physics& physics) {
  return is_turned(physics)
             ? ""
             : "a curved wall with friction that turns, or a stirrer that the gas turns with";
}

}  // namespace

ObservableKind observe_angular_momentum() {
  ObservableKind kind{.make = make_angular_momentum,
                      .outputs = {{.pattern = angular_momentum_path, .join = Join::level}},
                      .tables = {&angular_momentum_table},
                      .averages = average_angular_momentum,
                      .quantities = {{.pattern = "angular_momentum",
                                      .rank = 56,
                                      .obstacle = turning_side_obstacle}},
                      .plot = plot_angular_momentum};
  for (const char axis : {'x', 'y', 'z'}) {
    kind.quantities.push_back({.pattern = std::string("wall_torque/") + axis,
                               .rank = 55,
                               .obstacle = rough_side_obstacle});
  }
  return kind;
}

}  // namespace rotorgas
