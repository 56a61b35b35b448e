// Every event in order of time, and the distribution of the free flights between a body's events.
//
// Events arrive in no order within a stretch of the engine, but stretch after stretch. Between two,
// all of them up to some time are here, so sorting those gives the next piece of the one true log.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "arrays/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/geometric_bins.hpp"
#include "observe/tables.hpp"
#include "observe/wall_names.hpp"

namespace rotorgas {
namespace {

/// One row of the log. Every field is a double, which holds any id, so a list is simple to keep.
struct LoggedEvent {
  double time, depth, first, second, kind, face, impulse_x, impulse_y, impulse_z, energy_change;
};

using EventFields = std::array<double, sizeof(LoggedEvent) / sizeof(double)>;

/// From a millionth of the time in which the fastest body moves a diameter, to ten times that in
/// which the slowest crosses the box.
GeometricBins flight_bins(const RunContext& context) {
  double light = HUGE_VAL;
  double heavy = 0;
  for (const Species& kind : context.physics.species) {
    if (kind.fixed) continue;
    light = std::min(light, kind.mass() * kind.mass_factor(kind.least_scale()));
    heavy = std::max(heavy, kind.mass() * kind.mass_factor(kind.greatest_scale()));
  }
  Vec3 size = context.physics.box.size;
  if (context.physics.box.flat()) size.z = 0;
  return {1e-6 * context.physics.diameter() * std::sqrt(light / context.highest_energy),
          10 * norm(size) * std::sqrt(heavy / context.lowest_energy)};
}

class ImpactLog final : public EventObservable {
 public:
  explicit ImpactLog(const RunContext& context)
      : context_(context),
        bins_(flight_bins(context)),
        flights_(context.blocks.table(flights_table, context.kinds.size() * bins_.size())),
        last_event_(context.physics.body_count(), -1) {
    for (const Species& species : context.physics.species) {
      species_ends_.push_back(species.count + (species_ends_.empty() ? 0 : species_ends_.back()));
    }
  }

  void accept(std::span<const Impact> impacts) override {
    const std::scoped_lock lock(mutex_);
    for (const Impact& impact : impacts) {
      const auto number = [](auto value) { return static_cast<double>(value); };
      const bool pair = impact.kind == Impact::Kind::bodies || impact.kind == Impact::Kind::fixed;
      pending_.push_back({impact.time, number(impact.depth), number(impact.body[0]),
                          pair ? number(impact.body[1]) : -1, number(static_cast<int>(impact.kind)),
                          impact.kind == Impact::Kind::wall ? number(impact.face) : -1,
                          impact.impulse.x, impact.impulse.y, impact.impulse.z,
                          impact.energy_change});
    }
  }

  void stop(Stop& /*when*/, NamedArrays& rows) override {
    sort();
    emit(pending_.size(), rows);
  }

  bool wants_drain() const override { return pending_.size() > piece; }

  // Only whole pieces leave, so what stays does not depend on when this was called. The latest time
  // stays too: the next stretch may bring more events whose time rounds to it.
  void drain(NamedArrays& rows) override {
    if (!wants_drain()) return;
    sort();
    const auto latest =
        std::ranges::lower_bound(pending_, pending_.back().time, {}, &LoggedEvent::time);
    const std::size_t ready = static_cast<std::size_t>(latest - pending_.begin()) / piece * piece;
    if (ready > 0) emit(ready, rows);
  }

  void totals(NamedArrays& arrays) const override {
    for (const RunContext::Kind& kind : context_.kinds) {
      const std::string folder = "free_flight/" + kind.name;
      arrays.put(folder + "/edges", bins_.edges(), {}, "The edges of the bins of flight time");
    }
  }

  void serialize(Archive& archive) override {
    sort();
    archive.records<double>("pending_events", pending_);
    archive.fixed("last_events", last_event_);
  }

 private:
  static constexpr std::size_t piece = 16384;

  /// By time, then by each further field.
  void sort() {
    std::ranges::sort(pending_, [](const LoggedEvent& a, const LoggedEvent& b) {
      if (a.time != b.time) return a.time < b.time;
      return std::bit_cast<EventFields>(a) < std::bit_cast<EventFields>(b);
    });
  }

  void end_flight(std::size_t body, double time) {
    const double start = std::exchange(last_event_.at(body), time);
    if (start < 0) return;
    const std::size_t s = std::ranges::upper_bound(species_ends_, body) - species_ends_.begin();
    if (context_.physics.species[s].fixed) return;
    ++flights_.at(start)[s * bins_.size() + bins_.find(time - start)];
  }

  /// Moves the first `count` of the sorted events into `rows`.
  void emit(std::size_t count, NamedArrays& rows) {
    std::vector<double> times, impulses, energy_changes;
    std::vector<std::int64_t> bodies, kinds, faces;
    for (const LoggedEvent& event : std::span(pending_).first(count)) {
      times.push_back(event.time);
      impulses.insert(impulses.end(), {event.impulse_x, event.impulse_y, event.impulse_z});
      energy_changes.push_back(event.energy_change);
      kinds.push_back(static_cast<std::int64_t>(event.kind));
      faces.push_back(static_cast<std::int64_t>(event.face));
      for (const double body : {event.first, event.second}) {
        bodies.push_back(static_cast<std::int64_t>(body));
        if (body >= 0) end_flight(static_cast<std::size_t>(body), event.time);
      }
    }
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(count));
    rows.put("impact_log/time", std::move(times), {count}, "The time of each event");
    rows.put("impact_log/kind", std::move(kinds), {count},
             "0 between bodies, 1 on a wall, 2 a kick of the thermostat, 3 on a fixed body");
    rows.put("impact_log/bodies", std::move(bodies), {count, 2},
             "The numbers of the bodies, counted through the species by name; -1 for none");
    rows.put("impact_log/face", std::move(faces), {count},
             "0 to 5 for " + wall_columns(context_.physics) + "; -1 for no wall");
    rows.put("impact_log/impulse", std::move(impulses), {count, 3},
             "The impulse on the first body; the second gets the opposite");
    rows.put("impact_log/energy_change", std::move(energy_changes), {count},
             "The kinetic energy gained");
  }

  const RunContext& context_;
  GeometricBins bins_;
  BlockSums& flights_;
  std::vector<double> last_event_;         ///< for each body; negative before its first
  std::vector<std::size_t> species_ends_;  ///< the number of the first body after each species
  std::mutex mutex_;
  std::vector<LoggedEvent> pending_;
};

void count_free_flights(Averages& averages) {
  const auto columns = averages.columns(flights_table);
  const std::vector<Species>& all = averages.physics.species;
  for (std::size_t s = 0; s < all.size() && columns; ++s) {
    const std::size_t bins = columns->width / all.size();
    averages.arrays.put("free_flight/" + stored_name(all[s].name) + "/counts",
                        averages.counts((*columns)(s * bins), bins), {},
                        "Flights from one of a body's events to its next, begun within the span");
  }
}

void plot_free_flights(PlotMaker& plots) {
  plots.begin("Free flights", "time of flight", "probability density", 90).log_y = true;
  plots.add_densities("free_flight");
}

ObserveCost impact_log_cost(const Config& /*config*/) { return {.disk_per_event = 70}; }

}  // namespace

const TableKind flights_table{
    .name = "free_flight",
    .description = "For each species, the flights that began in the block, by their length",
    .counts = true};

ObservableKind observe_impact_log() {
  return {.key = flag_key("impact_log"),
          .make = construct<ImpactLog>,
          .outputs = {{"free_flight/{species}/counts", Combine::none},
                      {"free_flight/{species}/edges", Combine::copy},
                      {"impact_log/bodies", Combine::none, {}, Join::log},
                      {"impact_log/energy_change", Combine::none, {}, Join::log},
                      {"impact_log/face", Combine::none, {}, Join::log},
                      {"impact_log/impulse", Combine::none, {}, Join::log},
                      {"impact_log/kind", Combine::none, {}, Join::log},
                      {"impact_log/time", Combine::none, {}, Join::log}},
          .tables = {&flights_table},
          .curves = count_free_flights,
          .plot = plot_free_flights,
          .cost = impact_log_cost};
}

}  // namespace rotorgas
