// How fast bodies leave their places and forget their axes. A dense gas can look steady for far
// longer than it takes to forget its start, and these times tell how long that is.
//
// A few bodies of each species are followed from look to look. Their mean square displacement, and
// the decay of P2 of their axes, are each taken from an origin that is renewed once it is
// forgotten. Under a pressure, places are scaled to one box, so that its breathing moves no body.

#include <algorithm>

#include "numerics/elementary.hpp"
#include "observe/observable.hpp"
#include "observe/tables.hpp"
#include "observe/transport/estimates.hpp"
#include "theory/size_classes.hpp"

namespace rotorgas {
namespace {

/// The columns of each species: the time, the squared widths that bodies moved in it, and the fall
/// of the logarithm of P2.
struct MobilityColumn {
  enum : std::size_t { time, moved, turned, count };
};

bool melts(const Physics& physics, Lattice lattice) {
  return lattice != Lattice::none &&
         physics.packing_fraction() < (physics.box.flat() ? 0.69 : 0.494);
}

bool is_dense(const Physics& physics) {
  return physics.packing_fraction() > (physics.box.flat() ? 0.55 : 0.35);
}

/// Walls and gravity can hold a crystal at any mean density, and so can a very small box.
bool must_melt(const Physics& physics, Lattice lattice) {
  return melts(physics, lattice) && physics.body_count() >= 32 && !physics.has_held_bodies() &&
         !physics.box.has_gravity() && std::ranges::count(physics.box.periodic, false) == 0;
}

class Mobility final : public Observable {
 public:
  explicit Mobility(const RunContext& context)
      : context_(context),
        sums_(context.blocks.table(mobility_table, MobilityColumn::count * context.kinds.size())),
        reached_(2 * context.kinds.size()) {
    const std::size_t most = std::max<std::size_t>(2, 128 / context.kinds.size());
    for (std::size_t s = 0; s < context.kinds.size(); ++s) {
      const std::size_t count = context.physics.species[s].count;
      strides_.push_back(std::max<std::size_t>(1, (count + most - 1) / most));
      first_bodies_.push_back(context.physics.first_body(s));
      firsts_.push_back(firsts_.back() + (count + strides_[s] - 1) / strides_[s]);
    }
    now_.resize(2 * firsts_.back());
    origins_.resize(6 * firsts_.back());
  }

  bool attends(const Stop& when) const override { return when.weight.looks() && !when.last; }

  void look(std::span<const Body> bodies) override {
    for (const Body& body : bodies) {
      const std::size_t place = body.id - first_bodies_[body.species];
      if (place % strides_[body.species] != 0) continue;
      Vec3* own = &now_[2 * (firsts_[body.species] + place / strides_[body.species])];
      own[0] = context_.physics.box.unwrapped(body.position, body.image, context_.time) -
               (context_.wanders() ? context_.centre : context_.drift * context_.time);
      for (std::size_t k = 0; k < 3 && context_.box_state; ++k) {
        own[0][k] *= context_.settled_box.size[k] / context_.physics.box.size[k];
      }
      own[1] = body.axis;
    }
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    std::vector<double> row;
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const Species& kind = context_.physics.species[s];
      const double width = 2 * kind.largest_radius() * mean_scale(kind);
      const auto followed = static_cast<double>(firsts_[s + 1] - firsts_[s]);
      double moved = 0;
      double kept = 0;
      for (std::size_t k = firsts_[s]; k < firsts_[s + 1]; ++k) {
        const Vec3 step = (now_[2 * k] - origin(2 * k)) / width;
        const double cosine = dot(now_[2 * k + 1], origin(2 * k + 1));
        moved += dot(step, step) / followed;
        kept += (1.5 * cosine * cosine - 0.5) / followed;
      }
      // An axis that is forgotten between two looks is quick, however far apart they are.
      const double turned = kept > 0.2 ? -elementary::log(kept) : 20;
      row.insert(row.end(),
                 {when.time - looked_at_, advance(s, 0, moved, 2), advance(s, 1, turned, 0.7)});
    }
    if (looked_at_ >= 0) sums_.add(row);
    looked_at_ = when.time;
  }

  void serialize(Archive& archive) override {
    archive.value("mobility_time", looked_at_);
    archive.fixed("mobility_origins", origins_);
    archive.fixed("mobility_reached", reached_);
  }

 private:
  Vec3 origin(std::size_t k) const {
    return {origins_[3 * k], origins_[3 * k + 1], origins_[3 * k + 2]};
  }

  /// What a measure has gained. Past `enough`, the places (0) or axes (1) become its origin.
  double advance(std::size_t s, std::size_t which, double measure, double enough) {
    double& reached = reached_[2 * s + which];
    const double gain = measure - std::exchange(reached, measure);
    if (measure < enough && looked_at_ >= 0) return gain;
    reached = 0;
    for (std::size_t k = 2 * firsts_[s] + which; k < 2 * firsts_[s + 1]; k += 2) {
      for (std::size_t axis = 0; axis < 3; ++axis) origins_[3 * k + axis] = now_[k][axis];
    }
    return gain;
  }

  const RunContext& context_;
  BlockSums& sums_;
  std::vector<std::size_t> strides_;
  std::vector<std::size_t> first_bodies_;
  std::vector<std::size_t> firsts_{0};  ///< of each species, among the followed bodies
  std::vector<Vec3> now_;               ///< the place and the axis of each
  std::vector<double> origins_;
  std::vector<double> reached_;
  double looked_at_ = -1;
};

std::unique_ptr<Observable> make_mobility(const RunContext& context) {
  const bool transport =
      transport_key.value(context.observe) != 0 && transport_obstacle(context.physics).empty();
  if (context.physics.box.compression) return nullptr;
  // Only the run can tell how dense a pressure makes the gas.
  const bool wanted = transport || context.physics.box.pressure || is_dense(context.physics) ||
                      must_melt(context.physics, context.lattice);
  return wanted ? construct<Mobility>(context) : nullptr;
}

std::optional<TableColumns> mobility_columns(const Averages& averages) {
  return averages.columns(mobility_table, MobilityColumn::count * averages.physics.species.size());
}

// The bodies of a crystal stay within a third of their width of their sites.
Wait wait_for_melting(const Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = mobility_columns(averages);
  if (!columns || !must_melt(physics, averages.config.initial.lattice)) return {};
  const auto most = std::ranges::max_element(physics.species, {}, &Species::count);
  const std::size_t column =
      (*columns)(MobilityColumn::count * (most - physics.species.begin()) + MobilityColumn::moved);
  Wait wait{0, "the lattice that the gas started on has not melted"};
  for (double moved = 0; wait.blocks < averages.blocks.size() && moved < 0.3 * averages.copies;) {
    moved += averages.value_in(wait.blocks++, [&](const Sums& sums) { return sums(column); });
  }
  return wait;
}

// The structure changes as bodies move about half their width.
void recall_structure(Averages& averages) {
  const auto slow = slow_times(averages);
  if (!slow || !is_dense(averages.physics) || averages.fate != Fate::steady) return;
  if (starts_as_crystal(averages.config)) return;
  averages.memory = std::max(averages.memory, slow->diffusion / 4);
  for (auto& [path, average] : averages.results) {
    const bool is_temperature = average.heat != Heat::none && average.scale == Scale::heat;
    if (!is_temperature && average.course < Course::fitted) {
      average.memory = std::max(average.memory, slow->diffusion / 4);
    }
  }
}

}  // namespace

const TableKind mobility_table{
    .name = "mobility",
    .description =
        "For each species: a time, the squared widths that a body moved in it, and the "
        "fall of the logarithm of P2 of its axis"};

std::optional<SlowTimes> slow_times(const Averages& averages) {
  const auto columns = mobility_columns(averages);
  if (!columns || !(averages.sum((*columns)(MobilityColumn::time)) > 0)) return std::nullopt;
  const Physics& physics = averages.physics;
  const auto bulk = [](const Species& kind) {
    return kind.held() ? 0 : static_cast<double>(kind.count) * kind.mean_volume();
  };
  const double most = bulk(std::ranges::max(physics.species, {}, bulk));
  SlowTimes times;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].held() || bulk(physics.species[s]) < 0.2 * most) continue;
    const auto time_for = [&](std::size_t column) {
      const std::size_t first = (*columns)(MobilityColumn::count * s);
      return averages.sum(first + MobilityColumn::time) /
             std::max(averages.sum(first + column), 0.01 * averages.copies);
    };
    times.diffusion = std::max(times.diffusion, time_for(MobilityColumn::moved));
    if (physics.species[s].has_axis() && physics.spin_freedom(s) > 0) {
      times.turning = std::max(times.turning, time_for(MobilityColumn::turned));
    }
  }
  return times;
}

bool starts_as_crystal(const Config& config) {
  // No crystal takes in a spread of sizes of more than about a tenth.
  const auto is_wide = [](const Species& kind) { return scale_variance(kind) > 0.01; };
  if (std::ranges::any_of(config.physics.species, is_wide)) return false;
  return config.initial.lattice != Lattice::none && !melts(config.physics, config.initial.lattice);
}

ObservableKind observe_mobility() {
  return {.make = make_mobility,
          .tables = {&mobility_table},
          .wait = wait_for_melting,
          .object = recall_structure};
}

}  // namespace rotorgas
