// How often bodies meet. A rotor often hits its partner several times before they part, and hits of
// one pair with no other event of either body between them count once.
//
// That takes each body's events in order. When the engine pauses, all events up to some time are
// here, so they are sorted then. Two spheres part at their first hit, and need none of this.

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/tables.hpp"
#include "observe/transport/estimates.hpp"

namespace rotorgas {
namespace {

/// An event of two bodies, or of one that is named twice.
struct Meeting {
  double time;
  std::array<std::uint32_t, 2> body;
  std::uint32_t depth;
  std::array<std::uint16_t, 2> species;
};

bool has_only_spheres(const Physics& physics) {
  return std::ranges::none_of(
      physics.species, [](const Species& kind) { return kind.count > 0 && kind.has_axis(); });
}

class Encounters final : public EventObservable {
 public:
  explicit Encounters(const RunContext& context)
      : species_(context.physics.species),
        sums_(context.blocks.table(encounters_table, context.kinds.size())),
        counts_(context.kinds.size()),
        partners_(has_only_spheres(context.physics) ? 0 : context.physics.body_count(), -1) {}

  void accept(std::span<const Impact> impacts) override {
    const std::scoped_lock lock(mutex_);
    for (const Impact& impact : impacts) {
      const bool pair = impact.kind == Impact::Kind::bodies || impact.kind == Impact::Kind::fixed;
      const std::array species{static_cast<std::uint16_t>(impact.species[0]),
                               static_cast<std::uint16_t>(impact.species[1])};
      if (!partners_.empty()) {
        pending_.push_back(
            {impact.time, {impact.body[0], impact.body[pair ? 1 : 0]}, impact.depth, species});
      } else if (pair) {
        for (const std::uint16_t s : species) ++counts_[s];
      }
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    settle(true);
    if (when.ends_block) sums_.add_growth(std::vector<double>(counts_.begin(), counts_.end()));
    if (!when.is_sample) return;
    rows.put(encounters_path, counts_, {1, counts_.size()},
             "Encounters so far, summed over the bodies of each species, in order of name");
  }

  bool wants_drain() const override { return pending_.size() > 16384 + kept_; }
  void drain(NamedArrays& /*rows*/) override { settle(false); }

  void serialize(Archive& archive) override {
    settle(false);
    archive.fixed("encounters", counts_);
    archive.fixed("encounter_partners", partners_);
    archive.records<std::int64_t>("pending_encounters", pending_);
  }

 private:
  /// Counts the pending events. Unless `all`, those of the latest time stay, since the next stretch
  /// may bring more whose time rounds to it.
  void settle(bool all) {
    tbb::parallel_sort(pending_, [](const Meeting& a, const Meeting& b) {
      if (a.time != b.time) return a.time < b.time;
      return std::tie(a.depth, a.body) < std::tie(b.depth, b.body);
    });
    auto next = pending_.begin();
    for (; next != pending_.end() && (all || next->time < pending_.back().time); ++next) {
      const auto [a, b] = next->body;
      // What else hits a fixed body changes nothing.
      const bool has_left = a != b && !species_.at(next->species[1]).fixed && partners_.at(b) != a;
      if (a != b && (partners_.at(a) != b || has_left)) {
        for (const std::uint16_t s : next->species) ++counts_.at(s);
      }
      partners_.at(a) = b;
      partners_.at(b) = a;
    }
    pending_.erase(pending_.begin(), next);
    kept_ = pending_.size();
  }

  const std::vector<Species>& species_;
  BlockSums& sums_;
  std::mutex mutex_;
  std::vector<std::int64_t> counts_;
  std::vector<std::int64_t> partners_;  ///< of each body's last event
  std::vector<Meeting> pending_;
  std::size_t kept_ = 0;
};

std::vector<double> encounters_from_samples(const SampleGroups& groups) {
  return groups.growth_table(encounters_path, groups.series.physics().species.size());
}

void average_encounters(Averages& averages) {
  const std::vector<Species>& all = averages.physics.species;
  const auto columns = averages.columns(encounters_table, all.size());
  for (std::size_t s = 0; s < all.size() && columns; ++s) {
    if (all[s].count == 0) continue;
    const double each = 1 / static_cast<double>(all[s].count);
    averages.put(species_path(all[s], "encounter_rate"),
                 {.formula = averages.rate_of((*columns)(s), each),
                  .scale = Scale::heat,
                  .event = 1.5 * each});
  }
}

void predict_encounters(const Predictions& theory) {
  const std::vector<Species>& all = theory.physics.species;
  if (!theory.in_equilibrium() || !has_only_spheres(theory.physics)) return;
  for (std::size_t s = 0; s < all.size(); ++s) {
    Fluid::Result sum;
    for (std::size_t other = 0; other < all.size() && all[s].count > 0; ++other) {
      if (all[other].count == 0) continue;
      const auto rate = theory.fluid.impact_rate(s, other, theory.temperature);
      if (rate) sum = Prediction{rate->value + (sum ? sum->value : 0), rate->source};
    }
    theory.set(s, "encounter_rate", sum);
  }
}

ObserveCost encounters_cost(const Config& config) {
  const auto kinds = static_cast<double>(config.physics.species.size());
  return {.memory_per_body = 40, .disk_per_body = 8, .disk_per_sample = 8 * kinds};
}

}  // namespace

const TableKind encounters_table{.name = "encounters",
                                 .description = "The encounters of the bodies of each species",
                                 .counts = true,
                                 .from_samples = encounters_from_samples};

ObservableKind observe_encounters() {
  return {.key = transport_key,
          .make = construct<Encounters>,
          .outputs = {{encounters_path}},
          .tables = {&encounters_table},
          .averages = average_encounters,
          .quantities = {{.pattern = "species/{species}/encounter_rate", .rank = 105}},
          .theory = predict_encounters,
          .cost = encounters_cost};
}

}  // namespace rotorgas
