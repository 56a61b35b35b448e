// The power of each drive, and the viscosity that shear measures. energy_books.cpp stores the work.

#include <algorithm>

#include "model/drive.hpp"
#include "observe/drive_work.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/register.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

constexpr WarningKind flowing_warning{
    "flowing", "it counts the flow as heat, which the temperatures of observe.profiles do not",
    true};

std::string drive_name(std::size_t column) {
  return std::string(column == shear_column ? "shear" : face_names[column]);
}

bool does_work(const Physics& physics, std::size_t column) {
  if (column == shear_column) return physics.box.shear_rate != 0;
  return physics.has_wall(column) && physics.walls[column].moves();
}

void estimate_powers(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  for (std::size_t column = 0; column < work_columns; ++column) {
    if (!does_work(physics, column)) continue;
    estimates["power/" + drive_name(column)] =
        series.rate(series.column_at(work_path, column, work_columns));
  }
  if (!physics.box.has_gravity()) return;
  StoredSeries::Values potential = series.column("potential_energy");
  if (!falls_without_end(physics.box)) {
    estimates["potential_energy"] = series.at_samples(potential);
    return;
  }
  for (double& energy : potential) energy = -energy;
  estimates["power/gravity"] = series.rate(potential);
}

void estimate_sheared_viscosity(const StoredSeries& series, Estimates& estimates) {
  const double rate = series.physics().box.shear_rate;
  if (rate == 0) return;
  StoredSeries::Values viscosities = series.column("pressure_tensor", 1, 9);
  for (double& value : viscosities) value /= -rate;
  estimates["shear_viscosity"] = series.over_intervals(viscosities);
}

void plot_work(PlotMaker& plots) {
  const Plot& plot = plots.begin("Work of the drives", "time", "work so far", 50);
  const std::vector<double> work = plots.read(work_path);
  for (std::size_t column = 0; column < work_columns; ++column) {
    if (!does_work(plots.physics, column) || work.size() != work_columns * plots.times().size())
      continue;
    PlotCurve curve{.label = drive_name(column), .x = plots.times(), .colour = plot.curves.size()};
    for (std::size_t k = column; k < work.size(); k += work_columns) curve.y.push_back(work[k]);
    plots.add(curve);
  }
}

}  // namespace

void warn_of_flow(const Physics& physics, Estimates& estimates) {
  if (!has_free_flow(physics)) return;
  for (auto& [path, estimate] : estimates) {
    const std::vector<std::string_view> parts = split_path(path);
    const std::string_view name = parts[parts[0] == "species" ? 2 : 0];
    for (const std::string_view thermal :
         {"temperature", "translational_temperature", "temperature_ratio", "kurtosis", "pressure",
          "pressure_tensor", "compressibility"}) {
      if (name == thermal) estimate.warnings.push_back(flowing_warning());
    }
  }
}

ObservableKind observe_drives() {
  ObservableKind kind{
      .estimators = {estimate_powers, estimate_sheared_viscosity},
      .quantities = {{.pattern = "potential_energy", .rank = 15},
                     {.pattern = "power/gravity", .rank = 75, .headline = true},
                     {.pattern = "shear_viscosity", .headline = true, .heading = "viscosity"}},
      .plot = plot_work};
  for (std::size_t column = 0; column < work_columns; ++column) {
    kind.quantities.push_back(
        {.pattern = "power/" + drive_name(column), .rank = 75, .headline = true});
  }
  return kind;
}

}  // namespace rotorgas
