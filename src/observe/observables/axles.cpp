// The spin of each body on an axle, and the angle through which it has turned.
//
// The spin w changes only at events. So from t0 to t1 the angle grows by exactly
// w(t1) (t1 - t0) - sum of dw (t - t0), which needs the events in no order.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/span.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

/// A spin that has been forgotten fewer times in the span still shows how it began.
constexpr double least_forgettings = 3;

/// For each species on an axle: the growth of its mean angle; the mean sum of dw^2; the weight of
/// the looks; and that times its angular momentum against any swirl, and times its inertia.
struct AxleColumn {
  enum : std::size_t { angle, jolts, weight, momentum, inertia, count };
};

const TableKind axles_table{.name = "axles",
                            .description =
                                "For each species on an axle: the growth of its mean angle, the "
                                "squares of the changes of its spin, the weight of the looks, and "
                                "that times its angular momentum and its inertia"};

std::vector<std::size_t> axle_species(const Physics& physics) {
  std::vector<std::size_t> all;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].axle && physics.species[s].count > 0) all.push_back(s);
  }
  return all;
}

/// A sum of angles in fixed point, which no order changes. It is far smaller than an ExactSum.
struct AngleSum {
  static constexpr double fraction = 0x1p60;

  void add(double angle) {
    const double bounded = std::clamp(angle, -0x1p52, 0x1p52);
    const auto radians = static_cast<std::int64_t>(std::floor(bounded));
    rest += static_cast<std::int64_t>((bounded - static_cast<double>(radians)) * fraction);
    whole += radians + (rest >> 60);
    rest &= (std::int64_t{1} << 60) - 1;
  }
  double value() const { return static_cast<double>(whole) + static_cast<double>(rest) / fraction; }

  std::int64_t whole = 0;
  std::int64_t rest = 0;
};

class Axles final : public Observable {
 public:
  explicit Axles(const RunContext& context)
      : context_(context),
        sums_(context.blocks.table(axles_table, AxleColumn::count * species_.size())) {
    for (const std::size_t s : species_) {
      firsts_[s] = spins_.size();
      spins_.resize(spins_.size() + context.physics.species[s].count);
    }
    angles_.resize(spins_.size());
    changes_.resize(spins_.size());
  }

  bool attends(const Stop& when) const override {
    return Observable::attends(when) || when.ends_block;
  }

  void accept(std::span<const Impact> impacts) override {
    std::unique_lock lock(adding_, std::defer_lock);
    for (const Impact& impact : impacts) {
      for (std::size_t side = 0; side < 2; ++side) {
        const double change = impact.axle_spin_change[side];
        if (change == 0) continue;
        jolts_.local().sums[impact.species[side]].add(change * change);
        if (!lock) lock.lock();
        changes_[place_of(impact.species[side], impact.body[side])].add(change *
                                                                        (impact.time - began_));
      }
    }
  }

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      const Species& kind = context_.physics.species[body.species];
      if (!kind.axle) continue;
      spins_[place_of(body.species, body.id)] = dot(body.angular_velocity, *kind.axle);
      const double inertia = axle_inertia(kind, body);
      sums[2 * body.species].add(inertia * dot(context_.thermal_spin(body), *kind.axle));
      sums[2 * body.species + 1].add(inertia);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> looked = tally_.take_sums();
    const std::vector<double> jolts = jolts_.take_sums();
    const double interval = when.time - std::exchange(began_, when.time);
    const double weight = when.weight.time;
    std::vector<double> row;
    for (const std::size_t s : species_) {
      const std::size_t count = context_.physics.species[s].count;
      double turned = 0;
      for (std::size_t k = firsts_[s]; k < firsts_[s] + count; ++k) {
        const double step = spins_[k] * interval - std::exchange(changes_[k], {}).value();
        angles_[k] += step;
        turned += step / static_cast<double>(count);
      }
      row.insert(row.end(), {turned, jolts[s] / static_cast<double>(count), weight,
                             weight * looked[2 * s], weight * looked[2 * s + 1]});
      if (!when.is_sample) continue;
      const auto own = [&](const std::vector<double>& all) {
        return std::vector(&all[firsts_[s]], &all[firsts_[s]] + count);
      };
      const std::string folder = "series/" + context_.kinds[s].name;
      rows.put(folder + "/angle", own(angles_), {1, count},
               "The angle in radians through which each body has turned about its axle so far");
      rows.put(folder + "/spin", own(spins_), {1, count},
               "The angular velocity of each body about its axle");
    }
    sums_.add(row);
  }

  void serialize(Archive& archive) override {
    archive.value("axle_time", began_);
    jolts_.serialize(archive, "axle_jolts");
    archive.fixed("axle_angles", angles_);
    if (archive.restores()) changes_.clear();
    archive.records<std::int64_t>("axle_changes", changes_);
    if (changes_.size() != angles_.size()) throw InputError("the stored angles are damaged");
  }

 private:
  std::size_t place_of(std::size_t species, std::size_t body) const {
    return firsts_[species] + (body - context_.kinds[species].first_body);
  }

  const RunContext& context_;
  std::vector<std::size_t> species_ = axle_species(context_.physics);
  BlockSums& sums_;
  /// Of each species' bodies, in the next three.
  std::vector<std::size_t> firsts_ = std::vector<std::size_t>(context_.kinds.size());
  std::vector<double> spins_;
  std::vector<double> angles_;
  std::vector<AngleSum> changes_;  ///< of dw (t - t0)
  double began_ = 0;               ///< t0
  std::mutex adding_;
  SharedTally jolts_{context_.kinds.size(), 0};
  SharedTally tally_{2 * context_.kinds.size(), 0};
};

std::unique_ptr<Observable> make_axles(const RunContext& context) {
  return context.physics.has_axles() ? construct<Axles>(context) : nullptr;
}

/// Where the columns of the species `s` begin.
std::optional<std::size_t> axle_columns(const Averages& averages, std::size_t s) {
  const std::vector<std::size_t> all = axle_species(averages.physics);
  const auto columns = averages.columns(axles_table, AxleColumn::count * all.size());
  if (!columns) return std::nullopt;
  return (*columns)(AxleColumn::count * (std::ranges::find(all, s) - all.begin()));
}

void average_axles(Averages& averages) {
  for (const std::size_t s : axle_species(averages.physics)) {
    const auto first = axle_columns(averages, s);
    if (!first) return;
    averages.put(species_path(averages.physics.species[s], "mean_spin"),
                 {.formula = averages.rate_of(*first + AxleColumn::angle),
                  .scale = Scale::heat,
                  .course = Course::watched,
                  .heat = Heat::rotation,
                  .conserved = averages.physics.spin_freedom(s) == 0});
  }
}

// A spin forgets itself in the time in which the squares of its changes add up to 2 kT/I.
void object_to_idle_axles(Averages& averages) {
  if (averages.is_named || averages.fate != Fate::steady) return;
  for (const std::size_t s : axle_species(averages.physics)) {
    const Species& kind = averages.physics.species[s];
    const auto first = axle_columns(averages, s);
    if (!first || averages.physics.spin_freedom(s) == 0) continue;
    const double inertia =
        averages.value(ratio_or_zero(*first + AxleColumn::inertia, *first + AxleColumn::weight,
                                     1 / static_cast<double>(kind.count)));
    const double forgettings = inertia * averages.sum(*first + AxleColumn::jolts) /
                               averages.copies / (2 * mean_temperature(averages));
    if (!(forgettings < least_forgettings)) continue;
    const double needed = averages.end() * 4 * least_forgettings / std::max(forgettings, 0.1);
    for (const char* name : {"mean_spin", "rotational_temperature"}) {
      const auto found = averages.results.find(species_path(kind, name));
      if (found == averages.results.end()) continue;
      withhold(averages, found->second,
               withheld("too few impacts have turned " + kind.name +
                            " for it to forget how it spun at the start; a longer run would give "
                            "it, if the gas can turn it at all",
                        needed));
    }
  }
}

void predict_mean_spin(const Predictions& theory) {
  const Physics& physics = theory.physics;
  if (!theory.in_equilibrium()) return;
  for (const std::size_t s : axle_species(physics)) {
    if (physics.spin_freedom(s) == 0) continue;
    if (const Freedom freedom(physics); freedom.rotation != Vec3{} && freedom.rolling_radius == 0) {
      const double spin = dot(freedom.rotation, *physics.species[s].axle);
      theory.set(s, "mean_spin", Prediction{spin, "rigid rotation"});
    } else if (!may_swirl(theory.config)) {
      theory.set(s, "mean_spin", Prediction{0, "equilibrium"});
    }
  }
}

void plot_angles(PlotMaker& plots) {
  const Plot& plot = plots.begin("Angle on the axle", "time", "angle in radians", 13);
  for (const std::size_t s : axle_species(plots.physics)) {
    if (plot.curves.size() == most_plotted_species) break;
    const std::vector<double> angles = plots.read(plots.folder("series", s) + "angle");
    const std::size_t count = plots.physics.species[s].count;
    PlotCurve curve{.label = plots.label(s, count > 1 ? "mean" : ""),
                    .x = plots.times(),
                    .y = std::vector<double>(angles.size() / count),
                    .colour = s};
    for (std::size_t k = 0; k < curve.y.size() * count; ++k)
      curve.y[k / count] += angles[k] / static_cast<double>(count);
    plots.add(std::move(curve));
  }
}

std::string axle_obstacle(const Physics& physics) {
  return physics.has_axles() ? "" : "a species on an axle";
}

ObserveCost axles_cost(const Config& config) {
  double bodies = 0;
  for (const std::size_t s : axle_species(config.physics))
    bodies += static_cast<double>(config.physics.species[s].count);
  return {.disk_per_sample = 16 * bodies};
}

}  // namespace

std::optional<Formula> twice_mean_spin_energy(const Averages& averages, std::size_t species) {
  const auto first = axle_columns(averages, species);
  if (!first) return std::nullopt;
  return [at = *first](const Sums& sums) {
    const double momentum = sums(at + AxleColumn::momentum);
    const double inertia = sums(at + AxleColumn::inertia);
    return inertia != 0 ? momentum / inertia * (momentum / sums(at + AxleColumn::weight)) : 0;
  };
}

ObservableKind observe_axles() {
  return {.make = make_axles,
          .outputs = {running_total("series/{species}/angle", Combine::mean_if_small),
                      {"series/{species}/spin", Combine::mean_if_small}},
          .tables = {&axles_table},
          .averages = average_axles,
          .object = object_to_idle_axles,
          .quantities = {{.pattern = "species/{species}/mean_spin",
                          .rank = 85,
                          .headline = true,
                          .heading = "spin",
                          .obstacle = axle_obstacle,
                          .noise = 7}},
          .theory = predict_mean_spin,
          .plot = plot_angles,
          .cost = axles_cost};
}

}  // namespace rotorgas
