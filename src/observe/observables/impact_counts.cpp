// How often bodies meet each other and the walls.

#include <fmt/core.h>

#include <algorithm>

#include "arrays/stored_name.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/register.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

constexpr ObserveKey pair_rates_key{.name = "pair_rates", .fallback = 1, .most_species = 16};
constexpr const char* pair_table_path = "series/pair_impacts";
constexpr const char* species_table_path = "impact_counts/by_species";

/// The share of guarded impacts beyond which a rate says more of the guard than of the gas.
constexpr double much_chatter = 0.25;

/// The table has these, and then a row of the series for each species.
struct CountColumn {
  enum : std::size_t { guarded, between_bodies, on_walls, species };
};

std::size_t partners_of(const Physics& physics, const ObserveConfig& observe) {
  return pair_rates_key.value(observe) != 0 ? physics.species.size() : 1;
}

std::vector<double> counts_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  const ObserveConfig& observe = series.config().observe;
  const std::size_t width =
      series.physics().species.size() * (partners_of(series.physics(), observe) + 1);
  const std::vector<double> rows = groups.growth_table(
      pair_rates_key.value(observe) != 0 ? pair_table_path : species_table_path, width);
  const std::vector<double> heads = groups.table({groups.growth(series.column("guarded_impacts")),
                                                  groups.growth(series.column("impacts")),
                                                  groups.growth(series.column("wall_impacts"))});
  std::vector<double> sums;
  for (std::size_t g = 0; g < rows.size() / width; ++g) {
    std::copy_n(&heads[g * CountColumn::species], CountColumn::species, std::back_inserter(sums));
    std::copy_n(&rows[g * width], width, std::back_inserter(sums));
  }
  return sums;
}

const TableKind counts_table{
    .name = "impact_counts",
    .description =
        "The guarded impacts, those between bodies and those on walls; then those of "
        "each species with each partner, and with walls",
    .counts = true,
    .from_samples = counts_from_samples};

/// A row of counts for each species: one for each partner, or one for all, and then the walls.
class ImpactCounts final : public EventObservable {
 public:
  explicit ImpactCounts(const RunContext& context)
      : species_(context.kinds.size()),
        by_pair_(pair_rates_key.value(context.observe) != 0),
        partners_(by_pair_ ? species_ : 1),
        kicked_(context.physics.thermostat.has_value()),
        tally_(0, 2 + species_ * (partners_ + 1)),
        sums_(context.blocks.table(counts_table,
                                   CountColumn::species + species_ * (partners_ + 1))) {}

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

  void stop(Stop& when, NamedArrays& rows) override {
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
    if (!by_pair_) between_bodies /= 2;
    if (when.ends_block) {
      std::vector<std::int64_t> totals{counts[guards], between_bodies, on_walls};
      totals.insert(totals.end(), table.begin(), table.end());
      sums_.add_growth(std::vector<double>(totals.begin(), totals.end()));
    }
    if (!when.is_sample) return;
    if (by_pair_) {
      rows.put(
          pair_table_path, std::move(table), {1, species_, species_ + 1},
          "Impacts so far between each two species, in order of name; the last column is walls");
    } else {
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
  BlockSums& sums_;
};

void average_impact_rates(Averages& averages) {
  const Physics& physics = averages.physics;
  const std::size_t kinds = physics.species.size();
  const bool by_pair = pair_rates_key.value(averages.config.observe) != 0;
  const std::size_t partners = partners_of(physics, averages.config.observe);
  const auto columns =
      averages.columns(counts_table, CountColumn::species + kinds * (partners + 1));
  if (!columns) return;
  const std::size_t time = averages.time();
  const std::size_t head = columns->first;
  if (is_dissipative(physics)) {
    // The guard acts only where bodies chatter or collapse, so it counts those impacts.
    const auto share = [head](const Sums& sums) {
      const double all =
          sums(head + CountColumn::between_bodies) + sums(head + CountColumn::on_walls);
      return all > 0 ? sums(head + CountColumn::guarded) / all : 0;
    };
    averages.put("chatter_share", {.formula = share, .course = Course::free});
  }
  std::vector<std::string> names;
  for (const Species& species : physics.species) names.push_back(stored_name(species.name));

  for (std::size_t a = 0; a < kinds; ++a) {
    const Species& species = physics.species[a];
    if (species.count == 0) continue;
    const std::string folder = species_path(species, "");
    const std::size_t first = head + CountColumn::species + a * (partners + 1);
    const double each = 1 / static_cast<double>(species.count);
    const auto put = [&](const std::string& name, Formula formula) {
      averages.put(folder + name,
                   {.formula = std::move(formula), .scale = Scale::heat, .event = 1.5 * each});
    };
    for (std::size_t b = 0; b < partners && partners > 1; ++b) {
      if (physics.species[b].count == 0 || (species.fixed && physics.species[b].fixed)) continue;
      // Both partners may be of this species.
      put("impact_rate_with/" + names[b], averages.rate_of(first + b, (a == b ? 2 : 1) * each));
      if (a == b && species.count == 1)
        averages.results[folder + "impact_rate_with/" + names[b]].event = 0;
    }
    put("impact_rate", [=](const Sums& sums) {
      double hits = by_pair ? sums(first + a) : 0;
      for (std::size_t b = 0; b < partners; ++b) hits += sums(first + b);
      return each * hits / sums(time);
    });
    if (physics.body_count() == 1) averages.results[folder + "impact_rate"].event = 0;
    if (std::ranges::count(physics.box.periodic, false) > 0 && !species.fixed) {
      put("wall_impact_rate", averages.rate_of(first + partners, each));
    }
  }
}

/// A duration that the user gave is part of the model, and so are the rates that follow from it.
void object_to_chatter(Averages& averages) {
  const auto columns = averages.columns(counts_table);
  if (!columns || averages.physics.contact_duration) return;
  const double chatter = averages.sum((*columns)(CountColumn::guarded));
  const double bodies = averages.sum((*columns)(CountColumn::between_bodies));
  const double walls = averages.sum((*columns)(CountColumn::on_walls));
  if (chatter <= much_chatter * (bodies + walls)) return;
  for (auto& [path, average] : averages.results) {
    if (!path.starts_with("species/")) continue;
    const std::string_view name = split_path(path).at(2);
    const double impacts = name == "wall_impact_rate"        ? walls
                           : name.starts_with("impact_rate") ? bodies
                                                             : 0;
    if (2 * impacts < chatter) continue;
    average.verdict = withheld(
        "much of it is chatter, whose count depends on the collapse guard; a chosen "
        "impact.contact_duration would give it");
  }
}

std::string note_chatter(const Config& config, const Estimates& estimates) {
  const auto share = estimates.find("chatter_share");
  if (share != estimates.end() && share->second.mean > much_chatter) {
    return fmt::format(
        "{:.0f}% of the impacts are chatter, in which a body hits again an instant after its last "
        "impact",
        100 * share->second.mean);
  }
  for (const Species& species : config.physics.species) {
    if (species.count == 0 || !species.has_axis() || species.held()) continue;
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
  const bool swirls = may_swirl(theory.config);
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
    if (swirls) continue;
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
          .memory_per_body = 6000 * pairs / bodies,
          .disk_per_body = 500 * pairs / bodies,
          .disk_per_sample = 0.1 * pairs + 2 * std::min(pairs, bodies),
          .seconds_at_end = 5e-5 * (pairs - kinds)};
}

}  // namespace

double guarded_share(const ArraySource& stored, const std::string& group) {
  const auto last = [&](const char* name) {
    const std::string path = group + "series/" + name;
    if (!stored.contains(path)) return 0.0;
    return numbers_of(stored.read_rows(path, stored.shape(path).at(0) - 1, 1)).at(0);
  };
  const double all = last("impacts") + last("wall_impacts");
  return all > 0 ? last("guarded_impacts") / all : 0;
}

ObservableKind observe_impact_counts() {
  return {.options = {pair_rates_key},
          .make = construct<ImpactCounts>,
          .outputs = {running_total("series/guarded_impacts"), running_total("series/impacts"),
                      running_total("series/kicks"),
                      running_total(pair_table_path, Combine::mean_if_small),
                      running_total(species_table_path), running_total("series/wall_impacts")},
          .tables = {&counts_table},
          .averages = average_impact_rates,
          .object = object_to_chatter,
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
