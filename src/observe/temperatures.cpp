// The energy of the gas, and its temperatures: twice the thermal energy for each degree of freedom.

#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

class Temperatures final : public Observable {
 public:
  explicit Temperatures(const Setting& setting)
      : setting_(setting), tally_(1 + 2 * setting.kinds.size(), 0) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      const Setting::Spin spin = setting_.twice_spin_energy(body);
      const double moving = setting_.kinds[body.species].mass * dot(body.velocity, body.velocity);
      sums[0].add(moving + (spin.across + spin.along));
      sums[1 + 2 * body.species].add(setting_.twice_thermal_energy(body));
      sums[2 + 2 * body.species].add(setting_.thermal_part(body, spin));
    }
  }

  void sample(Moment& /*moment*/, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    const Freedom& freedom = setting_.freedom;
    const auto temperature = [](double twice_energy, double terms) {
      return std::vector{terms > 0 ? twice_energy / terms : 0};
    };
    double thermal = 0;
    for (std::size_t s = 0; s < setting_.kinds.size(); ++s) {
      const std::string folder = "series/" + setting_.kinds[s].name;
      const double moving = tally.sums[1 + 2 * s].value();
      const double spinning = tally.sums[2 + 2 * s].value();
      thermal += moving + spinning;
      rows.put(folder + "/translational_temperature", temperature(moving, freedom.translational[s]),
               {}, "The temperature of the species' translation");
      rows.put(folder + "/rotational_temperature", temperature(spinning, freedom.rotational[s]), {},
               "The temperature of the species' rotation; 0 if no law can change its spin");
    }
    rows.put("series/temperature", temperature(thermal, freedom.total), {},
             "The temperature of all degrees of freedom together");
    rows.put("series/energy", std::vector{0.5 * tally.sums[0].value()}, {},
             "The kinetic energy of the gas");
    tally.clear();
  }

 private:
  const Setting& setting_;
  SharedTally tally_;  ///< twice the energy: of all, then each species' translation and rotation
};

void estimate_temperatures(const StoredSeries& series, Estimates& estimates) {
  estimates["temperature"] = series.at_samples(series.column("temperature"));
  for (const Species& species : series.physics().species) {
    if (species.count == 0) continue;
    for (const std::string name : {"translational_temperature", "rotational_temperature"}) {
      estimates[species_path(species, name)] = series.at_samples(series.column(species, name));
    }
  }
}

}  // namespace

ObservableKind observe_temperatures() { return {always<Temperatures>, estimate_temperatures}; }

}  // namespace rotorgas
