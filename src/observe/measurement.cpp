#include "observe/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "observe/blocks/sample_groups.hpp"
#include "observe/register.hpp"
#include "observe/replica_spread.hpp"
#include "observe/span.hpp"
#include "observe/staged.hpp"
#include "observe/volume.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

void ask_observables(Averages& averages, void (*ObservableKind::*step)(Averages&)) {
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.*step != nullptr && kind.is_on(averages.config.observe)) (kind.*step)(averages);
  }
}

/// The error of a rate whose integral stays near one level.
double swing_error(const Averages& averages, const Formula& formula) {
  const std::vector<double> effects = averages.effects(formula);
  const double rate = averages.value(formula) / averages.duration();
  std::vector<double> levels{0};
  for (std::size_t k = averages.first_block(); k < effects.size(); ++k) {
    const double length = averages.blocks.times[k + 1] - averages.blocks.times[k];
    levels.push_back(levels.back() + effects[k] + rate * length);
  }
  const auto count = static_cast<double>(levels.size());
  const double mean = std::accumulate(levels.begin(), levels.end(), 0.0) / count;
  double squares = 0;
  for (const double level : levels) squares += (level - mean) * (level - mean);
  // Their scatter lacks the variance of their own mean.
  const double centre = mean_error(levels, averages.flights());
  return std::sqrt(2 * (squares / count + centre * centre));
}

/// Works out the values and errors of all that the observables have stated.
class Evaluation {
 public:
  Evaluation(const Averages& averages, const Runs& runs) : averages_(averages) {
    if (runs.batches < 2) return;
    std::vector<const Formula*> formulas;
    for (const auto& [path, average] : averages.results) {
      if (!average.verdict.withheld()) formulas.push_back(&average.formula);
    }
    for (const auto& [path, curve] : averages.curves) {
      for (const Formula& point : curve.points) formulas.push_back(&point);
    }
    spread_.emplace(averages, std::move(formulas), runs.batches);
    runs.for_each([&](const Blocks& batch, double count) {
      spread_->add(batch.arranged_like(averages.blocks), count);
    });
  }

  Measurement result() {
    Measurement made{
        .curves = averages_.arrays, .start = averages_.start(), .end = averages_.end()};
    for (const auto& [path, average] : averages_.results) {
      made.estimates[path] = average.verdict.withheld() ? average.verdict : estimate_of(average);
    }
    for (const auto& [path, curve] : averages_.curves) {
      std::vector<double> means;
      std::vector<double> errors;
      for (const Formula& point : curve.points) {
        means.push_back(averages_.value(point));
        errors.push_back(next_error(point, {}, averages_.memory));
      }
      made.curves.put(path, std::move(means), curve.shape, curve.description);
      made.curves.put(error_path(path), std::move(errors), curve.shape,
                      "The standard error of " + path.substr(path.rfind('/') + 1));
    }
    made.curves.put(span_path, std::vector{made.start, made.end}, {},
                    "The times at which the averages begin and end");
    return made;
  }

 private:
  /// Formulas must come in the order in which the constructor listed them.
  double next_error(const Formula& formula, std::optional<double> own, double memory) {
    if (spread_) return spread_->error(next_++, own, memory);
    return own ? *own : averages_.error(formula, memory).error;
  }

  Estimate estimate_of(const Average& average) {
    Estimate estimate = average.verdict;
    estimate.last.reset();
    estimate.mean = averages_.value(average.formula);
    const std::size_t groups = averages_.groups().size() - 1;
    std::optional<double> own = average.own_error;
    if (average.swings && groups > 1) own = swing_error(averages_, average.formula);
    if (average.conserved) own = 0;
    const double error =
        std::max(next_error(average.formula, own, average.memory), average.least_error);
    // A count of a few events, or of none, says little of its own spread.
    const double rarity = average.event > 0 ? average.event / averages_.sum(averages_.time()) : 0;
    estimate.error =
        std::max(norm({error, average.doubt, rarity}), 1e-13 * std::abs(estimate.mean));
    if (!std::isfinite(estimate.mean) || !std::isfinite(estimate.error)) {
      return withheld("nothing was measured in this span; a longer one would give it");
    }
    if (!own && estimate.error > 0 && groups < fewest_analysed_blocks && averages_.copies < 5 &&
        !estimate.has_warning(too_short_warning.name)) {
      estimate.warnings.push_back(too_short_warning());
    }
    return estimate;
  }

  const Averages& averages_;
  std::optional<ReplicaSpread> spread_;
  std::size_t next_ = 0;
};

/// Finds the span unless it is `named`, in which case `blocks` are all in it.
Measurement measure_blocks(const Config& config, const Blocks& blocks, const Runs& runs, bool named,
                           double until) {
  // Under a pressure, results are those of the box's mean size.
  std::optional<Config> mean;
  if (config.physics.box.pressure) mean.emplace(config);
  Averages averages(mean ? *mean : config, blocks, runs.count);
  if (mean && blocks.size() > 0) {
    if (!named) averages.begin_at(blocks.size() / 2);
    mean->physics.box.size = mean_box_size(averages);
    averages.begin_at(0);
  }
  averages.is_named = named;
  averages.until = until;
  ask_observables(averages, &ObservableKind::averages);
  if (runs.series != nullptr && !named) {
    const StoredSeries series(config, *runs.series, {.until = until});
    for (auto& [path, average] : averages.results) {
      const std::string stored = "series/" + path.substr(path.starts_with("species/") ? 8 : 0);
      const bool is_climbing =
          config.physics.box.compression && (path == "pressure" || path == "compressibility");
      if ((average.looked_at || is_climbing) && series.contains(stored)) {
        average.verdict.last = series.column_at(stored).back();
      }
    }
  }
  const Estimate verdict = named ? Estimate{} : find_span(averages);
  if (named) note_drifts(averages);
  if (mean) mean->physics.box.size = mean_box_size(averages);
  ask_observables(averages, &ObservableKind::fits);
  for (auto& [path, average] : averages.results) {
    if (!named) require_steady_gas(averages, verdict, average);
    if (named && blocks.size() == 0 && average.course != Course::from_start) {
      const double start = config.equilibration.value_or(0);
      average.verdict = withheld(
          start > 0 ? "the run has not yet passed run.equilibration" : "the run has not yet begun",
          start > 0 ? std::optional(2 * start) : std::nullopt);
    }
  }
  ask_observables(averages, &ObservableKind::object);
  if (blocks.size() > 0 && runs.wants_curves) ask_observables(averages, &ObservableKind::curves);
  Measurement made = Evaluation(averages, runs).result();
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.records != nullptr) kind.records(averages, made.estimates, made.curves);
  }
  return made;
}

/// The length of the block that `time` cuts; 0 at an edge.
double cut_length(const Blocks& blocks, double time) {
  const auto after = std::ranges::lower_bound(blocks.times, time * (1 - 1e-12));
  if (after == blocks.times.begin() || after == blocks.times.end()) return 0;
  return has_reached(time, *after) ? 0 : *after - after[-1];
}

/// Whether the samples follow a span more closely than the blocks, and are as sound.
bool prefers_samples(const Config& config, const Blocks& blocks, double from, double until) {
  const double cut = std::max(cut_length(blocks, from), cut_length(blocks, until));
  return config.sample_interval > 0 && config.sample_interval < cut &&
         2 * config.sample_interval <= std::min(until, blocks.times.back()) - from &&
         !has_vibrating_wall(config.physics);
}

/// Takes from the samples whatever they give, unless the blocks have shown that it is wrong.
void refine_by_samples(const Config& config, const Runs& runs, const TimeSpan& span,
                       Measurement& measured) {
  Runs sampled = runs.sampled(span);
  sampled.pooled.sampled = runs.pooled.sampled;
  for (auto& [path, estimate] :
       measure_blocks(config, sampled.pooled, sampled, true, HUGE_VAL).estimates) {
    const auto found = measured.estimates.find(path);
    if (found == measured.estimates.end() || found->second.withheld()) continue;
    if (!estimate.withheld()) found->second = std::move(estimate);
  }
}

}  // namespace

Measurement measure(const Config& config, const Runs& runs, const TimeSpan& span) {
  if (!config.stages.empty()) return measure_stages(config, runs, span);
  const Blocks& all = runs.pooled;
  const std::optional<double> from = span.from ? span.from : config.equilibration;
  const double until = span.until.value_or(HUGE_VAL);
  const double end = all.times.back();
  if (span.given() && has_reached(from.value_or(0), std::min(until, end))) {
    throw InputError(fmt::format(
        "the span from {:g}{} to {:g} holds under two samples: the run has reached time {:g}",
        from.value_or(0), from && !span.from ? " (run.equilibration)" : "",
        span.until.value_or(end), end));
  }
  Measurement measured =
      from || span.until
          ? measure_blocks(config, all.cut(from.value_or(0), until), runs, from.has_value(), until)
          : measure_blocks(config, all, runs, false, until);
  if (from && runs.sampled && prefers_samples(config, all, *from, until)) {
    refine_by_samples(config, runs, {from, span.until}, measured);
  }
  if (from) measured.start = *from;
  return measured;
}

Runs runs_of_one(const Config& config, Blocks blocks, const ArraySource& stored) {
  Runs run{.pooled = std::move(blocks)};
  if (!stored.contains(sample_times_path)) return run;
  run.series = &stored;
  run.sampled = [&config, &stored](const TimeSpan& span) {
    return Runs{.pooled = blocks_of_span({config, stored, span})};
  };
  return run;
}

Measurement measure(const Config& config, Blocks blocks, const ArraySource& stored,
                    const TimeSpan& span) {
  Measurement measured = measure(config, runs_of_one(config, std::move(blocks), stored), span);
  warn_of_overlap(deepest_overlap(stored), measured.estimates);
  return measured;
}

NamedArrays measured_arrays(const Measurement& measurement) {
  NamedArrays arrays = result_arrays(measurement.estimates);
  arrays.arrays.insert(measurement.curves.arrays.begin(), measurement.curves.arrays.end());
  return arrays;
}

}  // namespace rotorgas
