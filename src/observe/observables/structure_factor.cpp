// S(k) = |sum of exp(i k.x) over the centres of mass|^2 / N, for waves that fit the periodic axes.
// A box holds very many, so each shell of |k| has a fixed, evenly scattered few.
//
// In a box that resizes, the waves stretch with it. They are chosen in the box that is expected,
// and the wavenumber of each shell is then measured too.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "model/axes.hpp"
#include "numerics/elementary.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/tables.hpp"
#include "spatial/shares.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t wave_shells = 48;
constexpr std::size_t waves_in_shell = 16;
constexpr const char* longest_waves_path = "structure/longest_waves";

/// The least wavenumber along each axis; 0 where no wave fits, as along the flow of a shear.
Vec3 wave_steps(const Box& box) {
  Vec3 steps;
  for (std::size_t k = box.sheared() ? 1 : 0; k < box.dimensions; ++k) {
    if (box.periodic[k]) steps[k] = 2 * std::numbers::pi / box.size[k];
  }
  return steps;
}

/// Whether the wavenumbers differ from look to look, or from replica to replica.
bool measures_waves(const RunContext& context) {
  return context.physics.box.resizes() || context.own_box;
}

std::size_t shell_columns(const RunContext& context) { return measures_waves(context) ? 3 : 2; }

/// The wavenumber of the longest waves; infinite if none fits.
double least_wavenumber(Vec3 steps) {
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < 3; ++k) {
    if (steps[k] > 0) least = std::min(least, steps[k]);
  }
  return least;
}

/// Some of the waves with low < |k| <= high, and never both k and -k. The walk visits the block of
/// waves around the shell in strides of the golden ratio, so it meets each once, in a mixed order.
std::vector<Vec3> waves_between(Vec3 steps, double low, double high) {
  constexpr std::uint64_t most_tries = 20000;
  std::array<std::uint64_t, 3> reach{};
  std::uint64_t count = 1;
  for (std::size_t k = 0; k < 3; ++k) {
    if (steps[k] > 0) reach[k] = static_cast<std::uint64_t>(std::min(high / steps[k], 0x1p19));
    count *= 2 * reach[k] + 1;
  }
  count /= 2;  // the other half mirrors it
  auto stride = static_cast<std::uint64_t>(static_cast<double>(count) / std::numbers::phi) + 1;
  while (count > 0 && std::gcd(stride, count) != 1) ++stride;
  std::vector<Vec3> waves;
  for (std::uint64_t tries = 0, place = 0;
       tries < std::min(count, most_tries) && waves.size() < waves_in_shell; ++tries) {
    place = (place + stride) % count;
    Vec3 wave;
    std::uint64_t rest = place;
    for (std::size_t k = 0; k < 3; rest /= 2 * reach[k++] + 1) {
      wave[k] = steps[k] *
                (static_cast<double>(rest % (2 * reach[k] + 1)) - static_cast<double>(reach[k]));
    }
    if (norm(wave) > low && norm(wave) <= high) waves.push_back(wave);
  }
  return waves;
}

std::vector<double> longest_waves_from_samples(const SampleGroups& groups) {
  if (!groups.series.contains(longest_waves_path)) return {};
  return groups.table({groups.looks(), groups.looks(groups.series.column_at(longest_waves_path))});
}

const TableKind longest_waves_table{
    .name = "longest_waves",
    .description = "The weight of the looks, and that times S(k) of the longest waves",
    .from_samples = longest_waves_from_samples};

class StructureFactor final : public Observable {
 public:
  explicit StructureFactor(const RunContext& context)
      : context_(context),
        longest_(context.blocks.table(longest_waves_table, 2)),
        sums_(context.blocks.table(structure_table, shell_columns(context))) {
    // The longest waves have a shell of their own. The others reach past the second peak.
    const Physics physics = free_part_of(context.physics);
    const Vec3 steps = wave_steps(context.settled_box);
    double diameters = 0;
    for (const Species& species : physics.species) {
      diameters +=
          static_cast<double>(species.count) * 2 * species.largest_radius() * mean_scale(species);
    }
    const double first = least_wavenumber(steps) * (1 + 1e-9);
    const double width = 14 * static_cast<double>(physics.body_count()) / diameters / wave_shells;
    for (std::size_t shell = 0; shell < wave_shells; ++shell) {
      const double high = first + static_cast<double>(shell) * width;
      const std::vector<Vec3> waves = waves_between(steps, shell == 0 ? 0 : high - width, high);
      if (waves.empty()) continue;
      double wavenumbers = 0;
      for (const Vec3 wave : waves) {
        wavenumbers += norm(wave);
        for (std::size_t k = 0; k < 3; ++k) half_turns_[k].push_back(wave[k] / std::numbers::pi);
      }
      // Replicas expect boxes of their own, but must agree on the keys.
      keys_.push_back(measures_waves(context) ? static_cast<double>(shell)
                                              : wavenumbers / static_cast<double>(waves.size()));
      shell_starts_.push_back(half_turns_[0].size());
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::span<const Body> bodies = when.bodies();
    const Box& box = context_.physics.box;
    const double weight = box.compression ? 0 : when.weight.thinned_clock(4);
    const std::size_t shells = weight > 0 ? keys_.size() : 1;
    const std::size_t width = shell_columns(context_);
    std::vector<double> factors(width * shells, 1.0);  // each after a weight
    for (std::size_t k = 0; k < 3; ++k) stretch_[k] = context_.settled_box.size[k] / box.size[k];
    // Each wave sums the bodies in order of id, so threads change no bit.
    const std::size_t shares = std::min(shells, share_count(64 * bodies.size()));
    for_each_share(shells, shares, [&](std::size_t begin, std::size_t end) {
      for (std::size_t shell = begin; shell < end; ++shell) {
        factors[width * shell + 1] = factor_of(shell, bodies);
        if (measures_waves(context_)) factors[width * shell + 2] = wavenumber_of(shell);
      }
    });
    longest_.add(std::span(factors).first(2), when.weight.clock);
    if (weight > 0) {
      while (sums_.keys().size() < shells) sums_.add_key(keys_[sums_.keys().size()]);
      sums_.add(factors, weight);
    }
    if (!when.is_sample) return;
    rows.put(longest_waves_path, std::vector{factors[1]}, {},
             "S(k) of the longest waves that fit the box, at each sample");
  }

 private:
  double wavenumber_of(std::size_t shell) const {
    double sum = 0;
    for (std::size_t k = shell_starts_[shell]; k < shell_starts_[shell + 1]; ++k) {
      sum += norm(each_times({half_turns_[0][k], half_turns_[1][k], half_turns_[2][k]}, stretch_));
    }
    return std::numbers::pi * sum /
           static_cast<double>(shell_starts_[shell + 1] - shell_starts_[shell]);
  }

  double factor_of(std::size_t shell, std::span<const Body> bodies) const {
    const std::size_t first = shell_starts_[shell];
    const std::size_t waves = shell_starts_[shell + 1] - first;
    const double* x = &half_turns_[0][first];
    const double* y = &half_turns_[1][first];
    const double* z = &half_turns_[2][first];
    std::array<double, waves_in_shell> cosines{};
    std::array<double, waves_in_shell> sines{};
    for (const Body& body : bodies) {
      const Vec3 place = each_times(body.position, stretch_);
      for (std::size_t k = 0; k < waves; ++k) {
        const auto phase = elementary::sin_cos_pi(x[k] * place.x + y[k] * place.y + z[k] * place.z);
        cosines[k] += phase.cosine;
        sines[k] += phase.sine;
      }
    }
    double squares = 0;
    for (std::size_t k = 0; k < waves; ++k)
      squares += cosines[k] * cosines[k] + sines[k] * sines[k];
    return squares / static_cast<double>(waves * bodies.size());
  }

  const RunContext& context_;
  BlockSums& longest_;
  BlockSums& sums_;
  std::array<std::vector<double>, 3> half_turns_;  ///< of each wave, in a unit of length
  std::vector<std::size_t> shell_starts_{0};
  std::vector<double> keys_;  ///< of each shell: its wavenumber, or its number if that is measured
  Vec3 stretch_;              ///< of the waves, at the stop in hand
};

std::unique_ptr<Observable> make_structure_factor(const RunContext& context) {
  if (wave_steps(context.physics.box) == Vec3{} || free_count(context.physics) == 0) return nullptr;
  return construct<StructureFactor>(context);
}

void average_longest_waves(Averages& averages) {
  const auto columns = averages.columns(longest_waves_table, 2);
  if (!columns) return;
  averages.put("structure_factor", {.formula = ratio_of((*columns)(1), (*columns)(0)),
                                    .course = Course::watched,
                                    .looked_at = true});
}

void put_structure_factor(Averages& averages) {
  const auto columns = averages.columns(structure_table);
  if (!columns || columns->keys.empty()) return;
  if (columns->width < 2) throw InputError("the stored sums of the structure factor are damaged");
  std::vector<Formula> curve;
  std::vector<double> wavenumbers = columns->keys;
  for (std::size_t shell = 0; shell < columns->keys.size(); ++shell) {
    curve.push_back(ratio_or_zero((*columns)(1, shell), (*columns)(0, shell)));
    if (columns->width == 2) continue;
    wavenumbers[shell] = averages.value(ratio_or_zero((*columns)(2, shell), (*columns)(0, shell)));
  }
  averages.arrays.put("structure/wavenumber", std::move(wavenumbers), {},
                      "The mean |k| of each shell of waves");
  averages.put_curve("structure/factor", std::move(curve), "S(k) of the centres of mass");
}

void predict_structure_factor(const Predictions& theory) {
  theory.set("structure_factor",
             structure_factor(theory.physics, theory.fluid,
                              least_wavenumber(wave_steps(theory.physics.box))));
}

std::string note_structure_factor(const Config& config, const Estimates& /*estimates*/) {
  const Box& box = config.physics.box;
  if (wave_steps(box) == Vec3{}) return "the structure factor needs a periodic axis";
  return box.compression ? "S(k) is not averaged over a compression; a stage after it gives S(k)."
                         : "";
}

void plot_structure_factor(PlotMaker& plots) {
  const std::vector<double> wavenumbers = plots.read("structure/wavenumber");
  plots.begin("Structure factor", "wavenumber k", "S(k)", 102);
  plots.add(plots.curve("centres", wavenumbers, "structure/factor", 0));
  const Fluid fluid(plots.physics);
  PlotCurve predicted{.style = "theory"};
  for (int step = 0; step <= 200 && !wavenumbers.empty(); ++step) {
    const double wavenumber = wavenumbers.back() * step / 200;
    const Fluid::Result factor = structure_factor(plots.physics, fluid, wavenumber);
    if (!factor) break;
    predicted.label = factor->source;
    predicted.x.push_back(wavenumber);
    predicted.y.push_back(factor->value);
  }
  plots.add(std::move(predicted));
  plots.begin("Structure factor of the longest waves", "time", "S(k)", 103);
  plots.add(plots.curve("centres", plots.times(), longest_waves_path, 0));
}

ObserveCost structure_factor_cost(const Config& config) {
  const auto bodies = static_cast<double>(config.physics.body_count());
  return {.seconds_per_sample = 2e-7 * bodies,
          .memory_per_body = sizeof(Body),
          .seconds_per_event = 5e-7};
}

}  // namespace

const TableKind structure_table{.name = "structure_factor",
                                .description =
                                    "For each shell of waves: the weight of the looks, and that "
                                    "times S(k), and times the wavenumber if the box resizes"};

ObservableKind observe_structure_factor() {
  return {.key = flag_key("structure"),
          .make = make_structure_factor,
          .outputs = {{longest_waves_path},
                      {"structure/wavenumber", Combine::none},
                      {"structure/factor", Combine::none}},
          .tables = {&longest_waves_table, &structure_table},
          .averages = average_longest_waves,
          .curves = put_structure_factor,
          .quantities = {{.pattern = "structure_factor",
                          .rank = 77,
                          .headline = true,
                          .heading = "S(k_min)",
                          .label = "S(k) of the longest waves",
                          .noise = 2}},
          .theory = predict_structure_factor,
          .note = note_structure_factor,
          .plot = plot_structure_factor,
          .cost = structure_factor_cost};
}

}  // namespace rotorgas
