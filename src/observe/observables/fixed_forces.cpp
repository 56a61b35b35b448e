// The force and the torque that the gas exerts on each fixed species, and the power of those bodies
// that turn. Each is the total over the species, with torques about each body's own centre.

#include <algorithm>
#include <cmath>

#include "arrays/stored_name.hpp"
#include "model/drives/drive.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/drive_work.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

/// The table has the work, and then these for each fixed species.
struct LoadColumn {
  enum : std::size_t { force, torque = 3, count = 6 };
  static std::size_t first(std::size_t place) { return 1 + count * place; }
};

constexpr std::array load_names{"force", "torque"};

std::vector<std::size_t> fixed_species(const Physics& physics) {
  std::vector<std::size_t> all;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].fixed && physics.species[s].count > 0) all.push_back(s);
  }
  return all;
}

/// A smooth sphere feels none.
bool feels_torque(const Physics& physics, std::size_t s) {
  return physics.species[s].has_axis() || std::ranges::any_of(physics.laws_met_by(s), &Law::grips);
}

std::string load_path(const Species& species, const char* load) {
  return "series/" + stored_name(species.name) + "/" + load;
}

std::vector<double> fixed_loads_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  if (!series.physics().has_fixed_bodies()) return {};
  std::vector<std::vector<double>> columns(1);
  if (series.contains(work_path))
    columns[0] = groups.growth(series.column_at(work_path, fixed_column, work_columns));
  for (const std::size_t s : fixed_species(series.physics())) {
    for (std::size_t k = 0; k < LoadColumn::count; ++k) {
      const std::string path = load_path(series.physics().species[s], load_names[k / 3]);
      columns.push_back(groups.integrals(series.column_at(path, k % 3, 3)));
    }
  }
  return groups.table(columns);
}

const TableKind fixed_loads_table{
    .name = "fixed_forces",
    .description =
        "The work of the fixed bodies, and the integrals of the force and the torque on each fixed "
        "species",
    .from_samples = fixed_loads_from_samples};

class FixedForces final : public EventObservable {
 public:
  explicit FixedForces(const RunContext& context)
      : physics_(context.physics),
        sums_(context.blocks.table(fixed_loads_table, since_sample_.size())) {
    for (std::size_t place = 0; place < species_.size(); ++place) {
      targets_[species_[place]] = {LoadColumn::first(place),
                                   feels_torque(physics_, species_[place])};
    }
  }

  void accept(std::span<const Impact> impacts) override {
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      if (impact.kind != Impact::Kind::fixed) continue;
      const auto [first, is_turned] = targets_[impact.species[1]];
      sums[0].add(impact.work);
      for (std::size_t k = 0; k < 3; ++k) sums[first + k].add(-impact.impulse[k]);
      if (!is_turned) continue;
      const Vec3 torque = cross(impact.impulse, impact.lever);
      for (std::size_t k = 0; k < 3; ++k) sums[first + LoadColumn::torque + k].add(torque[k]);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> impulses = tally_.take_sums();
    sums_.add(impulses);
    for (std::size_t k = 0; k < impulses.size(); ++k) since_sample_[k] += impulses[k];
    if (!when.is_sample) return;
    for (double& load : since_sample_) load = when.interval > 0 ? load / when.interval : 0;
    for (const std::size_t s : species_) {
      const double* own = &since_sample_[targets_[s].first];
      rows.put(load_path(physics_.species[s], "force"), std::vector(own, own + 3), {1, 3},
               "The force on all of the species' bodies, since the sample before");
      rows.put(load_path(physics_.species[s], "torque"), std::vector(own + 3, own + 6), {1, 3},
               "The sum of the torques about each body's own centre, since the sample before");
    }
    std::ranges::fill(since_sample_, 0);
  }

  void serialize(Archive& archive) override {
    tally_.serialize(archive, "fixed_forces");
    archive.fixed("fixed_forces_of_sample", since_sample_);
  }

 private:
  struct Target {
    std::size_t first = 0;  ///< of its columns
    bool is_turned = false;
  };

  const Physics& physics_;
  std::vector<std::size_t> species_ = fixed_species(physics_);
  std::vector<Target> targets_ = std::vector<Target>(physics_.species.size());
  std::vector<double> since_sample_ = std::vector<double>(LoadColumn::first(species_.size()));
  SharedTally tally_{since_sample_.size(), 0};
  BlockSums& sums_;
};

std::unique_ptr<Observable> make_fixed_forces(const RunContext& context) {
  return context.physics.has_fixed_bodies() ? construct<FixedForces>(context) : nullptr;
}

void average_fixed_forces(Averages& averages) {
  const Physics& physics = averages.physics;
  const std::vector<std::size_t> fixed = fixed_species(physics);
  const auto columns = averages.columns(fixed_loads_table, LoadColumn::first(fixed.size()));
  if (!columns) return;
  if (has_stirrer(physics))
    averages.put("power/fixed", {.formula = averages.rate_of((*columns)(0)), .scale = Scale::heat});
  const double impulse = typical_impulse(averages);
  for (std::size_t place = 0; place < fixed.size(); ++place) {
    const Species& kind = physics.species[fixed[place]];
    const double lever =
        feels_torque(physics, fixed[place]) ? kind.reach() * kind.greatest_scale() / 2 : 0;
    for (std::size_t k = 0; k < LoadColumn::count; ++k) {
      const bool is_torque = k >= LoadColumn::torque;
      if (physics.box.flat() && is_torque != (k % 3 == 2)) continue;
      averages.put(species_path(kind, std::string(load_names[k / 3]) + '/' + "xyz"[k % 3]),
                   {.formula = averages.rate_of((*columns)(LoadColumn::first(place) + k)),
                    .scale = Scale::load,
                    .event = impulse * (is_torque ? lever : 1)});
    }
  }
}

void plot_fixed_forces(PlotMaker& plots) {
  for (const char* load : load_names) {
    const Plot& plot =
        plots.begin(load == load_names[0] ? "Force on fixed bodies" : "Torque on fixed bodies",
                    "time", load, 55);
    for (const std::size_t s : fixed_species(plots.physics)) {
      if (plot.curves.size() >= most_plotted_species) break;
      plots.add_parts(plots.label(s), load_path(plots.physics.species[s], load),
                      plot.curves.size());
    }
  }
}

std::string fixed_obstacle(const Physics& physics) {
  return physics.has_fixed_bodies() ? "" : "a species that is fixed";
}

std::string stirrer_obstacle(const Physics& physics) {
  return has_stirrer(physics) ? "" : "a fixed body that turns";
}

}  // namespace

ObservableKind observe_fixed_forces() {
  ObservableKind kind{.make = make_fixed_forces,
                      .outputs = {{"series/{species}/force"}, {"series/{species}/torque"}},
                      .tables = {&fixed_loads_table},
                      .averages = average_fixed_forces,
                      .quantities = {{.pattern = "power/fixed",
                                      .rank = 75,
                                      .headline = true,
                                      .obstacle = stirrer_obstacle}},
                      .plot = plot_fixed_forces};
  for (std::size_t k = 0; k < LoadColumn::count; ++k) {
    kind.quantities.push_back(
        {.pattern = std::string("species/{species}/") + load_names[k / 3] + '/' + "xyz"[k % 3],
         .rank = 85,
         .obstacle = fixed_obstacle});
  }
  return kind;
}

}  // namespace rotorgas
