// Where energy went and came from, so that energy + dissipated - supplied stays what it was.

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/boundary.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/drive_work.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "observe/wall_names.hpp"

namespace rotorgas {
namespace {

// The accounts: one for each face, then these.
constexpr std::size_t thermostat_account = face_names.size();
constexpr std::size_t bath_accounts = thermostat_account + 1;
constexpr std::size_t dissipated_account = bath_accounts;
constexpr std::size_t created_account = dissipated_account + 1;

std::string bath_name(const Physics& physics, std::size_t account) {
  return std::string(account == thermostat_account ? "thermostat" : physics.wall_name(account));
}

constexpr const char* box_energy_path = "drives/box";

// The table has the baths' accounts, the dissipated one, and then the work of each face.
constexpr std::size_t first_face_work = dissipated_account + 1;
constexpr std::size_t energy_flows = first_face_work + face_names.size();

bool exchanges_energy(const Physics& physics) {
  return physics.hottest_bath() || physics.driven() || is_dissipative(physics);
}

std::vector<double> energy_flows_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  if (!exchanges_energy(series.physics())) return {};
  std::vector<std::vector<double>> columns(energy_flows);
  for (std::size_t bath = 0; bath < bath_accounts && series.contains("series/heat"); ++bath) {
    columns[bath] = groups.growth(series.column("heat", bath, bath_accounts));
  }
  columns[dissipated_account] = groups.growth(series.column("dissipated"));
  for (std::size_t face = 0; face < face_names.size() && series.contains(work_path); ++face) {
    columns[first_face_work + face] =
        groups.growth(series.column_at(work_path, face, work_columns));
  }
  return groups.table(columns);
}

const TableKind energy_flows_table{
    .name = "energy_flows",
    .description =
        "The heat from each face and from the thermostat, the energy that impacts "
        "removed, and the work of each face",
    .from_samples = energy_flows_from_samples};

class EnergyBooks final : public EventObservable {
 public:
  explicit EnergyBooks(const RunContext& context)
      : context_(context),
        sticky_(is_sticky(context.physics)),
        heated_(context.physics.hottest_bath() || context.physics.has_noise()),
        tally_(created_account + 1, 0) {
    if (DriveWork::is_done_on(context.physics)) work_.emplace(context);
    if (exchanges_energy(context.physics)) {
      flows_ = &context.blocks.table(energy_flows_table, energy_flows);
    }
  }

  void look(std::span<const Body> bodies) override {
    if (work_ && context_.is_sample) work_->look(bodies);
  }

  void accept(std::span<const Impact> impacts) override {
    if (work_) work_->accept(impacts);
    auto& sums = tally_.local().sums;
    for (const Impact& impact : impacts) {
      const double gain = impact.energy_change;
      if (gain == 0) continue;
      if (impact.from_bath) {
        sums[impact.kind == Impact::Kind::wall ? impact.face : thermostat_account].add(gain);
      } else if (sticky_ && gain > 0) {
        sums[created_account].add(gain);
      } else {
        sums[dissipated_account].add(-gain);
      }
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const auto& sums = tally_.gather().sums;
    if (when.ends_block && flows_ != nullptr) {
      std::vector<double> totals(energy_flows);
      for (std::size_t k = 0; k < energy_flows; ++k) {
        if (k < first_face_work) totals[k] = sums[k].value();
        if (k >= first_face_work && work_) totals[k] = work_->so_far()[k - first_face_work].value();
      }
      flows_->add_growth(totals);
    }
    if (!when.is_sample) return;
    ExactSum supplied = sums[created_account];
    if (heated_) {
      std::vector<double> heat;
      for (std::size_t bath = 0; bath < bath_accounts; ++bath) {
        heat.push_back(sums[bath].value());
        supplied += sums[bath];
      }
      rows.put("series/heat", heat, {1, bath_accounts},
               "The net heat so far from " + wall_columns(context_.physics) + ", thermostat");
    }
    if (work_) {
      std::vector<double> work;
      for (const ExactSum& sum : work_->sample(when.time)) {
        work.push_back(sum.value());
        supplied += sum;
      }
      rows.put(work_path, work, {1, work_columns},
               "The work so far of " + wall_columns(context_.physics) +
                   (context_.physics.has_fixed_bodies() ? ", fixed bodies" : ", shear"));
    }
    if (context_.physics.box.resizes()) {
      const auto [work, heat] = when.gas.box_energy();
      supplied.add(work);
      supplied.add(heat);
      rows.put(box_energy_path, std::vector{work, heat}, {1, 2},
               "The work so far of the box's change of size, and the heat of holding the "
               "temperature meanwhile");
    }
    if (sticky_) {
      rows.put("series/created", std::vector{sums[created_account].value()}, {},
               "The energy that the sticky law has created so far; part of supplied");
    }
    rows.put("series/dissipated", std::vector{sums[dissipated_account].value()}, {},
             "The energy that impacts have removed so far");
    rows.put(
        "series/supplied", std::vector{supplied.value()}, {},
        "The net energy so far from heat baths and drives, and that created by the sticky law");
  }

  void serialize(Archive& archive) override {
    tally_.serialize(archive, "energy_books");
    if (work_) work_->serialize(archive);
  }

 private:
  const RunContext& context_;
  BlockSums* flows_ = nullptr;
  bool sticky_;
  bool heated_;
  SharedTally tally_;
  std::optional<DriveWork> work_;
};

void average_energy_flows(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(energy_flows_table, energy_flows);
  if (!columns) return;
  const auto put = [&](const std::string& path, std::size_t column) -> Average& {
    return averages.put(path,
                        {.formula = averages.rate_of((*columns)(column)), .scale = Scale::heat});
  };
  // The heat from a gas's only bath, if nothing is lost, is the change of its energy.
  const bool is_stored_up = bath_temperatures(physics).size() == 1 && !is_dissipative(physics) &&
                            !physics.driven() && !physics.box.resizes();
  for (const Boundary& wall : boundaries(physics)) {
    if (wall.temperature) put("heat_flow/" + wall.name, wall.index).swings = is_stored_up;
    if (wall.moves()) put("power/" + wall.name, first_face_work + wall.index);
  }
  if (physics.thermostat) put("heat_flow/thermostat", thermostat_account).swings = is_stored_up;
  if (!is_dissipative(physics)) return;
  Average& dissipation = put("dissipation_rate", dissipated_account);
  if (averages.sum((*columns)(dissipated_account)) == 0) {
    dissipation.event = 0.1 * mean_temperature(averages);
  }
}

void predict_heat_flows(const Predictions& theory) {
  if (!theory.in_equilibrium()) return;
  for (std::size_t bath = 0; bath < bath_accounts; ++bath) {
    theory.set("heat_flow/" + bath_name(theory.physics, bath), Prediction{0, "equilibrium"});
  }
}

void plot_heat(PlotMaker& plots) {
  const Plot& plot = plots.begin("Heat from the baths", "time", "net heat so far", 50);
  const std::vector<double> heat = plots.read("series/heat");
  if (heat.empty() || heat.size() != bath_accounts * plots.times().size()) return;
  for (std::size_t bath = 0; bath < bath_accounts; ++bath) {
    PlotCurve curve{
        .label = bath_name(plots.physics, bath), .x = plots.times(), .colour = plot.curves.size()};
    for (std::size_t k = bath; k < heat.size(); k += bath_accounts) curve.y.push_back(heat[k]);
    if (curve.y.back() != 0) plots.add(curve);
  }
}

void plot_energy_books(PlotMaker& plots) {
  plot_heat(plots);
  const std::vector<double>& times = plots.times();
  const std::vector<double> energy = plots.read("series/energy");
  const std::vector<double> dissipated = plots.read("series/dissipated");
  const std::vector<double> supplied = plots.read("series/supplied");
  if (energy.empty() || dissipated.size() != energy.size() || supplied.size() != energy.size()) {
    return;
  }
  if (dissipated.back() != 0 || supplied.back() != 0 || plots.physics.box.has_gravity()) {
    plots.begin("Energy books", "time", "energy", 20);
    const bool falls = plots.physics.box.has_gravity();
    plots.add(plots.curve(falls ? "kinetic and potential" : "kinetic", times, "series/energy", 0));
    plots.add(plots.curve("potential", times, "series/potential_energy", 3));
    if (dissipated.back() != 0) plots.add(plots.curve("dissipated", times, "series/dissipated", 1));
    if (supplied.back() != 0) plots.add(plots.curve("supplied", times, "series/supplied", 2));
  }
  const double scale = energy[0] > 0 ? energy[0] : std::ranges::max(energy);
  std::vector<double> drift(energy.size());
  for (std::size_t k = 0; k < drift.size() && scale > 0; ++k) {
    drift[k] = (energy[k] + dissipated[k] - supplied[k] - (energy[0] - supplied[0])) / scale;
  }
  plots.begin("Energy drift", "time", "imbalance / initial energy", 30);
  plots.add({"drift", times, drift});
}

}  // namespace

ObservableKind observe_energy_books() {
  ObservableKind kind{
      .make = construct<EnergyBooks>,
      .outputs = {running_total("series/created"), running_total("series/dissipated"),
                  running_total("series/heat"), running_total("series/supplied"),
                  running_total(work_path), running_total(box_energy_path)},
      .tables = {&energy_flows_table},
      .averages = average_energy_flows,
      .quantities = {{.pattern = "dissipation_rate"}},
      .theory = predict_heat_flows,
      .plot = plot_energy_books};
  for (const std::string& wall : all_wall_names())
    kind.quantities.push_back({.pattern = "heat_flow/" + wall, .rank = 70});
  kind.quantities.push_back({.pattern = "heat_flow/thermostat", .rank = 70});
  return kind;
}

double energy_drift(const ArraySource& stored) {
  const auto energy = numbers_of(stored.read("series/energy"));
  const auto dissipated = numbers_of(stored.read("series/dissipated"));
  const auto supplied = numbers_of(stored.read("series/supplied"));
  const std::size_t samples = std::min({energy.size(), dissipated.size(), supplied.size()});
  double drift = 0;
  for (std::size_t k = 0; k < samples; ++k) {
    drift = std::max(drift,
                     std::abs(energy[k] + dissipated[k] - supplied[k] - (energy[0] - supplied[0])));
  }
  if (drift == 0) return 0;
  // A gas that a bath starts from rest has no initial energy to measure against.
  return drift / (energy[0] > 0 ? energy[0] : std::max(drift, std::ranges::max(energy)));
}

}  // namespace rotorgas
