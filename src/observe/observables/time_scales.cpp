// How long a gas remembers its energy, the share of it that each species has, and where each
// species is between its walls.
//
// A run that is only a few such times long looks steady, and its results scatter too little: the
// series alone cannot tell that. But the variance that each of these modes has in the long run is
// known well enough beforehand. Set against its steps from look to look, it gives the memory.

#include <algorithm>
#include <cmath>

#include "numerics/elementary.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/span.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_followed_species = 8;
/// A shorter span, in memories, says little more than one look would.
constexpr double least_memories = 3;
/// The rates of a species with no more bodies depend on where each of them is.
constexpr std::size_t few_bodies = 12;
/// What the expected variance is worth, in independent looks.
constexpr double prior_looks = 4;

struct Mode {
  enum Kind : std::uint8_t { energy, translation, rotation, place } kind;
  std::size_t species = 0;
  std::size_t axis = 0;
};

std::vector<Mode> modes_of(const Physics& physics) {
  std::vector<Mode> modes;
  if (fate_of(physics) == Fate::steady &&
      (physics.hottest_bath() || physics.driven() || is_dissipative(physics))) {
    modes.push_back({Mode::energy});
  }
  if (physics.species.size() > most_followed_species) return modes;
  const Freedom freedom(physics);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const std::size_t count = physics.species[s].count;
    if (count == 0) continue;
    if (freedom.rotational[s] > 0) modes.push_back({Mode::rotation, s});
    if (count == physics.moving_count() || physics.species[s].held()) continue;
    if (freedom.translational[s] > 0) modes.push_back({Mode::translation, s});
    if (count == free_count(physics)) continue;
    for (std::size_t axis = 0; axis < physics.box.dimensions; ++axis) {
      if (!physics.box.periodic[axis]) modes.push_back({Mode::place, s, axis});
    }
  }
  return modes;
}

/// The table has these for each mode, each times the weight of the looks.
struct ModeColumn {
  enum : std::size_t { weight, gap, level, square, step, count };
};

const TableKind time_scales_table{
    .name = "time_scales",
    .description =
        "For the energy, and for each species' temperatures and mean place: the weight of the "
        "looks, and that times the time since the last, the value, its square, and that of its "
        "step"};

class TimeScales final : public Observable {
 public:
  explicit TimeScales(const RunContext& context)
      : context_(context),
        modes_(modes_of(context.physics)),
        sums_(context.blocks.table(time_scales_table, ModeColumn::count * modes_.size())),
        places_(3 * (context.kinds.size() + 1), 0),
        last_(modes_.size()) {}

  bool attends(const Stop& when) const override { return when.weight.looks() && !when.last; }

  void look(std::span<const Body> bodies) override {
    if (!follows_places_) return;
    auto& sums = places_.local().sums;
    const Box& box = context_.physics.box;
    for (const Body& body : bodies) {
      if (context_.kinds[body.species].held()) continue;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.periodic[axis]) continue;
        const double place = body.position[axis] / box.size[axis];
        sums[axis].add(place * place);
        sums[3 * (1 + body.species) + axis].add(place);
      }
    }
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    Tally& places = places_.gather();
    std::vector<double> row;
    for (std::size_t m = 0; m < modes_.size(); ++m) {
      const double value = value_of(modes_[m], when.temperatures, places);
      const double step = value - std::exchange(last_[m], value);
      const double gap = (last_weight_ + when.weight.clock) / 2;
      row.insert(row.end(), {1, gap, value, value * value, step * step});
    }
    if (last_weight_ > 0) sums_.add(row, when.weight.clock);
    last_weight_ = when.weight.clock;
    places.clear();
  }

  void serialize(Archive& archive) override {
    archive.fixed("mode_values", last_);
    archive.value("mode_weight", last_weight_);
  }

 private:
  double value_of(const Mode& mode, std::span<const double> temperatures,
                  const Tally& places) const {
    const double whole = temperatures[TemperatureColumn::temperature];
    if (mode.kind == Mode::energy) {
      return whole * context_.freedom.total / 2 + temperatures[TemperatureColumn::potential];
    }
    if (mode.kind == Mode::place) return offset_of(mode, places);
    const std::size_t own = 2 * mode.species + (mode.kind == Mode::rotation ? 1 : 0);
    return whole > 0 ? temperatures[TemperatureColumn::species + own] / whole : 0;
  }

  /// Of a species' centre from that of all bodies, in units of what chance gives a good mixture.
  double offset_of(const Mode& mode, const Tally& places) const {
    const auto all = static_cast<double>(free_count(context_.physics));
    const auto own = static_cast<double>(context_.physics.species[mode.species].count);
    double mean = 0;
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      mean += places.sums[3 * (1 + s) + mode.axis].value() / all;
    }
    const double variance = places.sums[mode.axis].value() / all - mean * mean;
    const double offset = places.sums[3 * (1 + mode.species) + mode.axis].value() / own - mean;
    return variance > 1e-12 ? offset / std::sqrt(variance * (1 / own - 1 / all)) : 0;
  }

  const RunContext& context_;
  std::vector<Mode> modes_;
  BlockSums& sums_;
  bool follows_places_ = std::ranges::count(modes_, Mode::place, &Mode::kind) > 0;
  SharedTally places_;  ///< the squares of all along each axis, and then each species' sums
  std::vector<double> last_;
  double last_weight_ = 0;
};

std::unique_ptr<Observable> make_time_scales(const RunContext& context) {
  return modes_of(context.physics).empty() ? nullptr : construct<TimeScales>(context);
}

/// One mode over the span. Times are by the gas's own clock.
class ModeCourse {
 public:
  ModeCourse(const Averages& averages, const Mode& followed, std::size_t first_column)
      : mode(followed), averages_(averages), first_(first_column) {
    if (!(averages.sum(first_) > 0)) return;
    const double level = mean(ModeColumn::level);
    const double expected = expected_variance(level);
    const double seen = std::max(mean(ModeColumn::square) - level * level, 0.0);
    const double guess = std::max(memory_of_steps(expected), mean(ModeColumn::gap) / 2);
    const double looks = averages.copies * std::max(span() / (2 * guess), 1.0) - 1;
    variance_ = (prior_looks * expected + (looks + 1) * seen) / (prior_looks + looks);
    memory = memory_of_steps(variance_);
    memory = std::clamp(memory_of_blocks(), memory, 3 * memory);
  }

  double span() const { return averages_.blocks.clocks.back() - start(); }
  double start() const { return averages_.blocks.clocks[averages_.first_block()]; }

  /// When it has forgotten how the run began.
  double settled() const {
    if (memory == 0) return 0;
    double opening = NAN;
    for (std::size_t k = 0; k < averages_.blocks.size() && std::isnan(opening); ++k) {
      opening = averages_.value_in(k, formula(ModeColumn::level));
    }
    const double offset = std::abs(opening - mean(ModeColumn::level));
    return memory *
           elementary::log(std::max(offset / std::sqrt(variance_ / averages_.copies), 1.0));
  }

  /// The error that it gives the temperature that it holds, as a share of that.
  double relative_error() const {
    if (memory == 0) return 0;
    const double length = span() / memory;
    const double share = 2 / length * (1 - (1 - elementary::exp(-length)) / length);
    return std::sqrt(variance_ * share / averages_.copies) /
           (mode.kind == Mode::energy ? capacity() * mean_temperature(averages_)
                                      : mean(ModeColumn::level));
  }

  /// Its part in the degrees of freedom of the gas.
  double share() const {
    return mode.kind == Mode::energy ? 1 : mode.kind == Mode::place ? 0 : terms() / freedom_.total;
  }

  Mode mode;
  double memory = 0;  ///< 0 if it is forgotten from one look to the next

 private:
  Formula formula(std::size_t column) const { return ratio_of(first_ + column, first_); }
  double mean(std::size_t column) const { return averages_.value(formula(column)); }

  double terms() const {
    return (mode.kind == Mode::rotation ? freedom_.rotational
                                        : freedom_.translational)[mode.species];
  }

  /// The heat capacity. Gravity adds between nothing and one for each body.
  double capacity() const {
    const Physics& physics = averages_.physics;
    return freedom_.total / 2 +
           (physics.box.has_gravity() ? 0.5 * static_cast<double>(free_count(physics)) : 0);
  }

  /// As in equilibrium. A driven gas's is within about a factor of two of that.
  double expected_variance(double level) const {
    if (mode.kind == Mode::place) return 1;
    const double temperature = mean_temperature(averages_);
    if (mode.kind == Mode::energy) return capacity() * temperature * temperature;
    return level * level * 2 / terms() * (1 - share()) / (1 + 2 / freedom_.total);
  }

  double memory_of_steps(double variance) const {
    const double kept = 1 - mean(ModeColumn::step) / (2 * variance);
    // A mode that makes no steps at all is conserved.
    return kept > 0.4 && kept < 1 - 1e-12 ? -mean(ModeColumn::gap) / elementary::log(kept) : 0;
  }

  // Where heat must be conducted, the first steps are quicker than the later ones. Second
  // differences leave a drift out.
  double memory_of_blocks() const {
    const std::size_t first = averages_.first_block();
    const std::size_t blocks = averages_.blocks.size();
    const double length = span() / static_cast<double>(blocks - first);
    if (blocks < first + 12 || memory < 1.5 * length) return 0;
    const auto level = [&](std::size_t k) {
      return averages_.value_in(k, formula(ModeColumn::level));
    };
    double squares = 0;
    for (std::size_t k = first + 2; k + 2 < blocks; ++k) {
      const double bend = level(k - 2) - 2 * level(k) + level(k + 2);
      squares += bend * bend / static_cast<double>(blocks - first - 4);
    }
    const double kept = 2 - std::sqrt(1 + squares * averages_.copies / (1.7 * variance_));
    return kept > 0.4 && kept < 1 ? -2 * length / elementary::log(kept) : 0;
  }

  const Averages& averages_;
  std::size_t first_;
  Freedom freedom_{averages_.physics};
  double variance_ = 0;
};

std::vector<ModeCourse> courses_of(const Averages& averages) {
  const std::vector<Mode> modes = modes_of(averages.physics);
  const auto columns = averages.columns(time_scales_table, ModeColumn::count * modes.size());
  std::vector<ModeCourse> courses;
  for (std::size_t m = 0; m < modes.size() && columns; ++m) {
    courses.emplace_back(averages, modes[m], (*columns)(ModeColumn::count * m));
  }
  return courses;
}

/// Whether the structure of the gas is the same at any temperature.
bool is_athermal(const Physics& physics) {
  return !physics.driven() && !physics.box.has_gravity() && !is_dissipative(physics);
}

// A mode that this run cannot wait for is left to object_to_modes().
Wait wait_for_modes(const Averages& averages) {
  const std::vector<double>& clocks = averages.blocks.clocks;
  double settled = 0;
  for (const ModeCourse& course : courses_of(averages)) {
    const double time = course.settled();
    const bool fits = time + least_memories * course.memory <= clocks.back();
    if (course.mode.kind == Mode::place || !fits) continue;
    if (time <= (course.share() > 0.15 ? 0.65 : 0.25) * clocks.back()) {
      settled = std::max(settled, time);
    }
  }
  return {static_cast<std::size_t>(std::ranges::lower_bound(clocks, settled) - clocks.begin())};
}

/// How a result follows a mode.
struct Bond {
  bool remembers = false;
  bool depends = false;  ///< it cannot be known until the mode has been averaged over
  double power = 0;      ///< of the mode's temperature, at least
};

/// Whether a few bodies carry so much of a turning gas's mass that its loads depend on where they
/// are.
bool is_flung_out(const Physics& physics, const Species& kind) {
  return (is_turned_by_wall(physics) || turns_rigidly(physics)) && kind.count <= few_bodies &&
         kind.total_mass() > 0.05 * physics.total_mass();
}

Bond bond_of(const Physics& physics, const ModeCourse& course, const std::string& path,
             const Average& average) {
  const Mode& mode = course.mode;
  const std::string own = species_path(physics.species[mode.species], "");
  const bool is_own = path.starts_with(own);
  const bool is_partner = path.ends_with("_with/" + own.substr(8, own.size() - 9));
  const bool falls = physics.box.has_gravity();
  if (mode.kind == Mode::energy) {
    const bool follows = average.scale != Scale::none || !is_athermal(physics);
    const bool is_weight = falls && path.starts_with("wall_pressure/");
    const double power = average.scale == Scale::none || is_weight                    ? 0
                         : average.heat != Heat::none && average.scale == Scale::heat ? 1
                         : average.scale == Scale::load && !falls                     ? 1
                                                                                      : 0.5;
    return {follows, follows && !is_weight, power};
  }
  if (mode.kind == Mode::place) {
    const bool is_even = is_athermal(physics) && bath_temperatures(physics).size() < 2;
    const bool is_load = path == "angular_momentum" || path.starts_with("wall_pressure/") ||
                         path.starts_with("pressure") || path == "compressibility";
    if (is_load && is_flung_out(physics, physics.species[mode.species])) return {true, true};
    const bool follows = (is_own || is_partner) && (average.heat == Heat::none || !is_even);
    return {follows, follows && physics.species[mode.species].count <= few_bodies};
  }
  const Heat heat = mode.kind == Mode::rotation ? Heat::rotation : Heat::translation;
  const bool holds = is_own && (average.heat == heat || average.heat == Heat::both);
  return {holds || is_own || is_partner || course.share() > 0.15, holds,
          holds && !path.ends_with("/kurtosis") ? 1.0 : 0.0};
}

std::string cause_of(const Physics& physics, const Mode& mode) {
  const std::string& name = physics.species[mode.species].name;
  switch (mode.kind) {
    case Mode::energy:
      return "the gas's energy changes too slowly for this run";
    case Mode::place:
      return "this run is too short for " + name + " to roam the box";
    default:
      return "the temperature of " + name + " changes too slowly for this run";
  }
}

/// Each impact changes both spins alike, so their difference is kept for ever.
bool is_rough_pair(const Physics& physics) {
  return physics.body_count() == 2 && !physics.has_held_bodies() && keeps_temperature(physics) &&
         std::ranges::count(physics.box.periodic, false) == 0 &&
         std::ranges::none_of(physics.species, &Species::has_axis) &&
         std::ranges::max(Freedom(physics).rotational) > 0;
}

void object_to_modes(Averages& averages) {
  if (is_rough_pair(averages.physics) && averages.copies < 2 && !averages.is_named) {
    for (auto& entry : averages.results) {
      withhold(averages, entry.second,
               withheld("two rough spheres never forget how they spun at the start; an ensemble "
                        "averages over starts, and run.equilibration names a span of this one"));
    }
  }
  for (const ModeCourse& course : courses_of(averages)) {
    if (course.memory == 0) continue;
    const double settled = course.mode.kind == Mode::place ? 0 : course.settled();
    const double spans = course.span() * averages.copies;
    const bool is_short = spans < least_memories * course.memory;
    // Replicas make up for a short span, but only once each has forgotten its start.
    const bool is_early =
        course.span() < least_memories * course.memory
            ? averages.copies > 1 && course.start() < std::max(settled, course.memory)
            : course.start() + course.memory < settled;
    const double needed = averages.blocks.time_at(
        std::max(settled + 3 * least_memories * course.memory, 2 * averages.blocks.clocks.back()));
    // The spread of replicas takes over from this bound.
    const double error = course.relative_error() * std::max(1.15 - 0.15 * averages.copies, 0.0);
    if (course.share() > 0.15) averages.memory = std::max(averages.memory, course.memory);
    for (auto& [path, average] : averages.results) {
      if (average.verdict.withheld() || average.conserved || average.swings) continue;
      if (average.course >= Course::free) continue;
      const Bond bond = bond_of(averages.physics, course, path, average);
      if (!bond.remembers) continue;
      average.memory = std::max(average.memory, course.memory);
      if (bond.power > 0) {
        average.least_error = std::max(
            average.least_error, bond.power * error * std::abs(averages.value(average.formula)));
      }
      if (!bond.depends) continue;
      if (!averages.is_named && (is_short || is_early)) {
        withhold(averages, average,
                 withheld(cause_of(averages.physics, course.mode) + "; a longer run would give it",
                          needed));
      } else if (is_short && !average.verdict.has_warning(too_short_warning.name)) {
        average.verdict.warnings.push_back(too_short_warning());
      }
    }
  }
}

}  // namespace

ObservableKind observe_time_scales() {
  return {.make = make_time_scales,
          .tables = {&time_scales_table},
          .wait = wait_for_modes,
          .object = object_to_modes};
}

}  // namespace rotorgas
