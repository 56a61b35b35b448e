// How often bodies meet each other and the walls.

#include <fmt/core.h>

#include <algorithm>

#include "model/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/register.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

constexpr ObserveKey pair_rates_key = flag_key("pair_rates", true);
constexpr const char* pair_table_path = "series/pair_impacts";
constexpr const char* species_table_path = "impact_counts/by_species";

/// A share of the impacts that is worth a word.
constexpr double much_chatter = 0.25;
constexpr WarningKind chatter_warning{
    "chatter", "much of this rate is chatter, whose count depends on the collapse guard", true};

/// A row of counts for each species: one for each partner, or one for all, and then the walls.
class ImpactCounts final : public Observable {
 public:
  explicit ImpactCounts(const RunContext& context)
      : species_(context.kinds.size()),
        by_pair_(pair_rates_key.value(context.observe) != 0),
        partners_(by_pair_ ? species_ : 1),
        kicked_(context.physics.thermostat.has_value()),
        tally_(0, 2 + species_ * (partners_ + 1)) {}

  void accept(std::span<const Impact> impacts) override {
    auto& counts = tally_.local().counts;
    std::int64_t guarded = 0;
    for (const Impact& impact : impacts) {
      guarded += impact.guarded ? 1 : 0;
      if (impact.kind == Impact::Kind::kick) {
        ++counts[kicks];
      } else if (impact.kind == Impact::Kind::wall) {
        ++counts[slot(impact.species[0], partners_)];
      } else if (by_pair_) {
        ++counts[slot(impact.species[0], impact.species[1])];
      } else {
        for (const std::uint32_t species : impact.species) ++counts[slot(species, 0)];
      }
    }
    counts[guards] += guarded;
  }

  void sample(SampleTime& /*when*/, NamedArrays& rows) override {
    const auto& counts = tally_.gather().counts;
    std::vector<std::int64_t> table;
    table.reserve(species_ * (partners_ + 1));
    std::int64_t between_bodies = 0;
    std::int64_t on_walls = 0;
    for (std::size_t a = 0; a < species_; ++a) {
      for (std::size_t b = 0; b < partners_; ++b) {
        table.push_back(counts[slot(a, b)] + (a == b || !by_pair_ ? 0 : counts[slot(b, a)]));
        between_bodies += counts[slot(a, b)];
      }
      table.push_back(counts[slot(a, partners_)]);
      on_walls += table.back();
    }
    if (by_pair_) {
      rows.put(
          pair_table_path, std::move(table), {1, species_, species_ + 1},
          "Impacts so far between each two species, in order of name; the last column is walls");
    } else {
      between_bodies /= 2;
      rows.put(species_table_path, std::move(table), {1, species_, 2},
               "How often each species' bodies have hit a body so far, and a wall");
    }
    rows.put("series/impacts", std::vector{between_bodies}, {}, "Impacts so far between bodies");
    rows.put("series/wall_impacts", std::vector{on_walls}, {}, "Impacts so far on walls");
    rows.put("series/guarded_impacts", std::vector{counts[guards]}, {},
             "Impacts so far, on walls too, whose restitution the collapse guard raised");
    if (kicked_) {
      rows.put("series/kicks", std::vector{counts[kicks]}, {}, "The thermostat's kicks so far");
    }
  }

  void serialize(Archive& archive) override { tally_.serialize(archive, "impact_counts"); }

 private:
  static constexpr std::size_t kicks = 0;
  static constexpr std::size_t guards = 1;

  std::size_t slot(std::size_t species, std::size_t partner) const {
    return 2 + species * (partners_ + 1) + partner;
  }

  std::size_t species_;
  bool by_pair_;
  std::size_t partners_;
  bool kicked_;
  SharedTally tally_;
};

/// Whether chatter makes up much of the impacts between bodies, and of those on walls. The guard
/// acts on a body whose last event was an instant ago, so its count is that of the chatter.
std::array<bool, 2> estimate_chatter(const StoredSeries& series, Estimates& estimates) {
  const auto guarded = series.column("guarded_impacts");
  const std::size_t first = series.first_averaged();
  const double chatter = guarded.back() - guarded[first];
  if (chatter == 0) return {};
  const auto bodies = series.column("impacts");
  const auto walls = series.column("wall_impacts");
  StoredSeries::Values all = bodies;
  for (std::size_t k = 0; k < all.size(); ++k) all[k] += walls[k];
  const bool much = chatter > much_chatter * (all.back() - all[first]);
  if (much) estimates["chatter_share"] = series.ratio_of_growth(guarded, all);
  return {much && 2 * (bodies.back() - bodies[first]) >= chatter,
          much && 2 * (walls.back() - walls[first]) >= chatter};
}

void estimate_impact_rates(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  const std::size_t kinds = physics.species.size();
  const bool by_pair = pair_rates_key.value(series.config().observe) != 0;
  const std::size_t partners = by_pair ? kinds : 1;
  const std::size_t width = kinds * (partners + 1);
  const std::string path = by_pair ? pair_table_path : species_table_path;
  if (width * series.times().size() > most_combined_counts && !series.contains(path)) return;
  const StoredSeries::Totals table = series.totals_at(path, width);
  const auto [bodies_chatter, walls_chatter] = estimate_chatter(series, estimates);
  std::vector<std::string> names;
  for (const Species& species : physics.species) names.push_back(stored_name(species.name));

  for (std::size_t a = 0; a < kinds; ++a) {
    const Species& species = physics.species[a];
    if (species.count == 0) continue;
    const std::string folder = species_path(species, "");
    const auto put = [&](const std::string& name, const StoredSeries::Values& hits, bool chatter) {
      Estimate& rate = estimates[folder + name];
      rate = scaled(series.rate(hits, table.times), 1 / static_cast<double>(species.count));
      if (chatter) rate.warnings.push_back(chatter_warning());
    };
    StoredSeries::Values all(table.times.size());
    for (std::size_t b = 0; b < partners; ++b) {
      if (by_pair && physics.species[b].count == 0) continue;
      StoredSeries::Values hits = table.column(a * (partners + 1) + b);
      for (std::size_t k = 0; k < hits.size(); ++k) {
        if (by_pair && a == b) hits[k] *= 2;  // both partners are of this species
        all[k] += hits[k];
      }
      if (partners > 1) put("impact_rate_with/" + names[b], hits, bodies_chatter);
    }
    put("impact_rate", all, bodies_chatter);
    if (std::ranges::count(physics.box.periodic, false) > 0) {
      put("wall_impact_rate", table.column(a * (partners + 1) + partners), walls_chatter);
    }
  }
}

std::string note_chatter(const Config& config, const Estimates& estimates) {
  if (const auto share = estimates.find("chatter_share"); share != estimates.end()) {
    return fmt::format(
        "{:.0f}% of the impacts are chatter, in which a body hits again an instant after its last "
        "impact, so the impact rates overstate how often bodies meet",
        100 * share->second.mean);
  }
  for (const Species& species : config.physics.species) {
    if (species.count == 0 || !species.has_axis()) continue;
    // An end that yields a hundred times more than the body takes many hits to turn it round.
    double arm = 0;
    for (const Site& site : species.sites()) arm = std::max(arm, norm(site.position));
    if (species.mass() * arm * arm < 100 * species.inertia()) continue;
    return fmt::format(
        "the light end of {} hits many times in each encounter, so much of the "
        "impact rates is chatter",
        species.name);
  }
  return {};
}

void predict_impact_rates(const Predictions& theory) {
  const std::vector<Species>& species = theory.physics.species;
  for (std::size_t s = 0; s < species.size() && theory.in_equilibrium(); ++s) {
    if (species[s].count == 0) continue;
    Fluid::Result all;
    for (std::size_t other = 0; other < species.size(); ++other) {
      if (species[other].count == 0) continue;
      const auto rate = theory.fluid.impact_rate(s, other, theory.temperature);
      theory.set(s, "impact_rate_with/" + stored_name(species[other].name), rate);
      if (rate) all = Prediction{rate->value + (all ? all->value : 0), rate->source};
    }
    theory.set(s, "impact_rate", all);
    theory.set(s, "wall_impact_rate", theory.fluid.wall_impact_rate(s, theory.temperature));
  }
}

void plot_impact_counts(PlotMaker& plots) {
  plots.begin("Impacts", "time", "impacts so far", 60);
  plots.add(plots.curve("between bodies", plots.times(), "series/impacts", 0));
  if (std::ranges::count(plots.physics.box.periodic, false) > 0) {
    plots.add(plots.curve("on walls", plots.times(), "series/wall_impacts", 1));
  }
}

ObserveCost impact_counts_cost(const Config& config) {
  const auto kinds = static_cast<double>(config.physics.species.size());
  const auto bodies = static_cast<double>(config.physics.body_count());
  const double pairs = kinds * (pair_rates_key.value(config.observe) != 0 ? kinds : 1);
  // Each pair has a result, and a count in each sample that takes room only when it changes.
  return {.seconds_per_sample = 3e-8 * (pairs - kinds),
          .memory_per_body = 4000 * pairs / bodies,
          .disk_per_body = 500 * pairs / bodies,
          .disk_per_sample = 0.1 * pairs + 2 * std::min(pairs, bodies)};
}

}  // namespace

ObservableKind observe_impact_counts() {
  return {.options = {pair_rates_key},
          .make = construct<ImpactCounts>,
          .outputs = {{"series/guarded_impacts"},
                      {"series/impacts"},
                      {"series/kicks"},
                      {pair_table_path, Combine::mean_if_small},
                      {species_table_path},
                      {"series/wall_impacts"}},
          .estimators = {estimate_impact_rates},
          .quantities = {{.pattern = "chatter_share", .rank = 75},
                         {.pattern = "species/{species}/impact_rate",
                          .rank = 100,
                          .heading = "impact rate"},
                         {.pattern = "species/{species}/impact_rate_with/{species}", .rank = 110},
                         {.pattern = "species/{species}/wall_impact_rate", .rank = 120}},
          .theory = predict_impact_rates,
          .note = note_chatter,
          .plot = plot_impact_counts,
          .cost = impact_counts_cost};
}

}  // namespace rotorgas
