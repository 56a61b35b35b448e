// How often bodies meet each other and the walls.

#include <algorithm>

#include "model/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

class ImpactCounts final : public Observable {
 public:
  explicit ImpactCounts(const Setting& setting)
      : species_(setting.kinds.size()),
        kicked_(setting.physics.thermostat.has_value()),
        tally_(0, 2 + species_ * (species_ + 1)) {}

  void accept(std::span<const Impact> impacts) override {
    auto& counts = tally_.local().counts;
    std::int64_t guarded = 0;
    for (const Impact& impact : impacts) {
      guarded += impact.guarded ? 1 : 0;
      if (impact.kind == Impact::Kind::kick) {
        ++counts[kicks];
      } else {
        const bool on_wall = impact.kind == Impact::Kind::wall;
        ++counts[slot(impact.species[0], on_wall ? species_ : impact.species[1])];
      }
    }
    counts[guards] += guarded;
  }

  void sample(Moment& /*moment*/, NamedArrays& rows) override {
    const auto& counts = tally_.gather().counts;
    std::vector<std::int64_t> table;
    std::int64_t between_bodies = 0;
    std::int64_t on_walls = 0;
    for (std::size_t a = 0; a < species_; ++a) {
      for (std::size_t b = 0; b < species_; ++b) {
        table.push_back(counts[slot(a, b)] + (a == b ? 0 : counts[slot(b, a)]));
        between_bodies += counts[slot(a, b)];
      }
      table.push_back(counts[slot(a, species_)]);
      on_walls += table.back();
    }
    rows.put("series/pair_impacts", table, {1, species_, species_ + 1},
             "Impacts so far between each two species, in order of name; the last column is walls");
    rows.put("series/impacts", std::vector{between_bodies}, {}, "Impacts so far between bodies");
    rows.put("series/wall_impacts", std::vector{on_walls}, {}, "Impacts so far on walls");
    rows.put("series/guarded_impacts", std::vector{counts[guards]}, {},
             "Impacts so far, on walls too, whose restitution the collapse guard raised");
    if (kicked_) {
      rows.put("series/kicks", std::vector{counts[kicks]}, {}, "The thermostat's kicks so far");
    }
  }

  void keep(Archive& archive) override { tally_.keep(archive, "impact_counts"); }

 private:
  static constexpr std::size_t kicks = 0;
  static constexpr std::size_t guards = 1;

  /// The partner after the last species is a wall.
  std::size_t slot(std::size_t species, std::size_t partner) const {
    return 2 + species * (species_ + 1) + partner;
  }

  std::size_t species_;
  bool kicked_;
  SharedTally tally_;
};

void estimate_impact_rates(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  const std::size_t kinds = physics.species.size();
  const auto impacts = [&](std::size_t species, std::size_t partner) {
    return series.column("pair_impacts", species * (kinds + 1) + partner, kinds * (kinds + 1));
  };
  for (std::size_t a = 0; a < kinds; ++a) {
    const Species& species = physics.species[a];
    if (species.count == 0) continue;
    const auto per_body = [&](const StoredSeries::Values& hits) {
      return scaled(series.rate(hits), 1 / static_cast<double>(species.count));
    };
    StoredSeries::Values all(series.times().size());
    for (std::size_t b = 0; b < kinds; ++b) {
      if (physics.species[b].count == 0) continue;
      StoredSeries::Values hits = impacts(a, b);
      for (std::size_t k = 0; k < hits.size(); ++k) {
        if (a == b) hits[k] *= 2;  // both partners are of this species
        all[k] += hits[k];
      }
      if (kinds == 1) continue;
      const std::string name = "impact_rate_with/" + stored_name(physics.species[b].name);
      estimates[species_path(species, name)] = per_body(hits);
    }
    estimates[species_path(species, "impact_rate")] = per_body(all);
    if (std::ranges::count(physics.box.periodic, false) > 0) {
      estimates[species_path(species, "wall_impact_rate")] = per_body(impacts(a, kinds));
    }
  }
}

}  // namespace

ObservableKind observe_impact_counts() { return {always<ImpactCounts>, estimate_impact_rates}; }

}  // namespace rotorgas
