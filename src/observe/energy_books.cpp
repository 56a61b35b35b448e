// Where energy went and came from, so that energy + dissipated - supplied stays what it was.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

// The accounts: one for each face, then these.
constexpr std::size_t thermostat_account = 6;
constexpr std::size_t bath_accounts = 7;
constexpr std::size_t dissipated_account = 7;
constexpr std::size_t created_account = 8;

class EnergyBooks final : public Observable {
 public:
  explicit EnergyBooks(const Setting& setting)
      : sticky_(is_sticky(setting.physics)),
        heated_(setting.physics.hottest_bath().has_value()),
        tally_(created_account + 1, 0) {}

  void accept(std::span<const Impact> impacts) override {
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

  void sample(Moment& /*moment*/, NamedArrays& rows) override {
    const auto& sums = tally_.gather().sums;
    ExactSum supplied = sums[created_account];
    if (heated_) {
      std::vector<double> heat;
      for (std::size_t bath = 0; bath < bath_accounts; ++bath) {
        heat.push_back(sums[bath].value());
        supplied += sums[bath];
      }
      rows.put("series/heat", heat, {1, bath_accounts},
               "The net heat so far from x_low, x_high, y_low, y_high, z_low, z_high, thermostat");
    }
    if (sticky_) {
      rows.put("series/created", std::vector{sums[created_account].value()}, {},
               "The energy that the sticky law has created so far; part of supplied");
    }
    rows.put("series/dissipated", std::vector{sums[dissipated_account].value()}, {},
             "The energy that impacts have removed so far");
    rows.put("series/supplied", std::vector{supplied.value()}, {},
             "The net energy so far from heat baths, and that created by the sticky law");
  }

  void keep(Archive& archive) override { tally_.keep(archive, "energy_books"); }

 private:
  bool sticky_;
  bool heated_;
  SharedTally tally_;
};

void estimate_energy_flows(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  const auto heat_flow = [&](std::size_t bath) {
    return series.rate(series.column("heat", bath, bath_accounts));
  };
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!physics.has_wall(face) || !physics.walls[face].temperature) continue;
    estimates["heat_flow/" + std::string(face_names[face])] = heat_flow(face);
  }
  if (physics.thermostat) estimates["heat_flow/thermostat"] = heat_flow(thermostat_account);
  if (is_dissipative(physics)) {
    estimates["dissipation_rate"] = series.rate(series.column("dissipated"));
  }
}

}  // namespace

ObservableKind observe_energy_books() { return {always<EnergyBooks>, estimate_energy_flows}; }

double energy_drift(const ArraySource& stored) {
  const auto energy = numbers_of(stored.read("series/energy"));
  const auto dissipated = numbers_of(stored.read("series/dissipated"));
  const auto supplied = numbers_of(stored.read("series/supplied"));
  const std::size_t samples = std::min({energy.size(), dissipated.size(), supplied.size()});
  double drift = 0;
  for (std::size_t k = 0; k < samples; ++k) {
    drift = std::max(drift, std::abs(energy[k] + dissipated[k] - supplied[k] - energy[0]));
  }
  if (drift == 0) return 0;
  // A gas that a bath starts from rest has no initial energy to measure against.
  return drift / (energy[0] > 0 ? energy[0] : std::max(drift, std::ranges::max(energy)));
}

}  // namespace rotorgas
