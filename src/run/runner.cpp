#include "run/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "arrays/rows.hpp"
#include "config/run_length.hpp"
#include "migrate/stored_files.hpp"
#include "observe/measurement.hpp"
#include "observe/register.hpp"
#include "observe/target.hpp"
#include "rotorgas/start/start.hpp"
#include "run/resume.hpp"
#include "start/interruption.hpp"
#include "storage/disk.hpp"
#include "storage/frames.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t state_bytes_per_body = 200;
constexpr std::size_t most_held_bytes = 32 << 20;
constexpr std::chrono::milliseconds longest_stretch(500);

std::chrono::steady_clock::time_point seconds_from_now(double seconds) {
  return std::chrono::steady_clock::now() +
         std::chrono::nanoseconds(static_cast<std::int64_t>(std::min(seconds, 1e9) * 1e9));
}

}  // namespace

Runner::Runner(const Config& config, const std::filesystem::path& output,
               std::unique_ptr<storage::ArrayFile> earlier, const RunOptions& options,
               const RunPolicy& policy, HeldRun* held)
    : config_(config),
      options_(options),
      policy_(policy),
      output_(output),
      held_(held),
      frames_{config.snapshot_interval, latest_end(config)},
      samples_{config.sample_interval, latest_end(config)},
      queue_(policy.has_spare_core || is_large()) {
  if (held_ == nullptr) writer();
  try {
    policy_.execute([&] {
      const InterruptibleStart interruptible(options_.stop, options_.placing);
      earlier ? restore(*earlier) : start();
    });
  } catch (const StartInterrupted&) {
    return;
  }
  if (is_large()) return_freed_memory();
  checkpoint_due_ = seconds_from_now(config_.checkpoint_seconds);
  test_.expected_end = expected_time(stage());
  if (options_.progress) options_.progress(run_progress());
}

void Runner::make_room() {
  if (is_huge()) engine().release_memory();
}

storage::RunWriter& Runner::writer() {
  if (writer_) return *writer_;
  if (held_ != nullptr) held_->lock.emplace(storage::prepare_output(output_));
  writer_.emplace(output_, config_.physics, resolved_text(config_), policy_.files);
  if (held_ != nullptr) writer_->add_rows(std::exchange(held_->arrays, {}));
  return *writer_;
}

void Runner::start() {
  std::optional<Config> replica;
  if (config_.initial.bodies.empty() && !config_.initial.from_point.empty()) {
    policy_.load_bodies(replica.emplace(config_));
  }
  const Config& begun = replica ? *replica : config_;
  gas_.emplace(begun, initial_bodies(begun, options_.warn));
  adopt_stage();
  observables_.emplace(stage(), engine());
}

void Runner::restore(const storage::ArrayFile& earlier) {
  writer_->carry_on(earlier, migrate::segments_of(earlier));
  auto [state, blocks, may_lack] = migrate::read_checkpoint(config_, earlier);
  gas_.emplace(config_, state);
  const auto& taken = state.get<std::int64_t>("run/taken", 2);
  frames_.taken = taken[0];
  samples_.taken = taken[1];
  adopt_stage();
  observables_.emplace(stage(), state, blocks, may_lack);
  if (stage_) joined_.restore(state);
  // A last frame that fell on the grid is taken again as a regular one.
  if (is_finished(earlier) &&
      frames_.label() * (1 - end_tolerance) > earlier.value<double>("parameters/time")) {
    writer_->add_last_frame_of(earlier, gas_->frame(0));
  }
}

RunStatus Runner::run() {
  if (!gas_) return RunStatus::stopped;  // before its bodies were in place
  std::optional<RunStatus> status;
  while (!status) policy_.execute([&] { status = step(); });
  return *status;
}

std::optional<RunStatus> Runner::step() {
  const Clock::time_point stretch_end = Clock::now() + longest_stretch;
  const std::function<bool()> pause = [&] { return needs_attention(stretch_end); };
  do {
    const double now = engine().time();
    bool ends = observables_->next_stop() > now && (follow_compression() || meets_target());
    // A multiple that rounding puts just short of the end is where an extension must take over.
    const double output = std::min({frames_.next(), samples_.next(), samples_.end});
    double own = observables_->next_stop();
    if (stage().physics.box.compression) {
      own = std::min(own, engine().box_state().value_or(BoxState{}).next_turn);
    } else if (stage().time > now) {
      own = std::min(own, stage().time);
    }
    const double target = std::min(output, own);
    if (!ends && !advance_to(target, pause)) continue;
    if (!ends && observables_->next_stop() <= target) {
      take_stop();
      continue;
    }
    ends = ends || gas_->has_arrived() || meets_target() ||
           (target == output && !frames_.has_regular() && !samples_.has_regular());
    if (gas_->has_arrived()) frames_.end = samples_.end = engine().time();
    if (ends && is_last_stage()) return finish();
    if (ends) {
      next_stage();
      continue;
    }
    if (samples_.is_due(target)) {
      take_sample(samples_.label());
      ++samples_.taken;
    }
    if (frames_.is_due(target)) {
      take_frame(frames_.label());
      ++frames_.taken;
    }
  } while (samples_.taken == 0 || !pause());  // no checkpoint lacks the first sample

  if (queue_.failed()) queue_.wait();
  if (held_bytes_ > most_held_bytes && !output_.empty()) writer();
  if (observables_->wants_drain()) add_rows(observables_->drain());
  if (stopping_ || Clock::now() >= checkpoint_due_.load()) checkpoint();
  if (!stopping_) return std::nullopt;
  queue_.wait();
  return RunStatus::stopped;
}

bool Runner::advance_to(double time, const std::function<bool()>& pause) {
  if (is_huge() && queue_.holds(WriteQueue::Load::bodies)) queue_.wait();
  try {
    return engine().advance_to(
        std::max(time, engine().time()),
        [this](std::span<const Impact> impacts) { observables_->accept(impacts); }, pause);
  } catch (const RunError&) {
    // The engine stands at the last good time, and users will want to see what led there.
    if (writer_) checkpoint();
    queue_.wait();
    throw;
  }
}

bool Runner::is_stopping() {
  stopping_ = stopping_ || (options_.stop && options_.stop());
  return stopping_;
}

bool Runner::needs_attention(Clock::time_point stretch_end) {
  if (options_.progress) options_.progress(run_progress());
  return is_stopping() || queue_.failed() || observables_->wants_drain() ||
         Clock::now() >= std::min(stretch_end, checkpoint_due_.load());
}

void Runner::add_rows(NamedArrays rows, double label) {
  write_rows(stage_ ? joined_.join(std::move(rows), gas_->start(), label) : std::move(rows));
}

void Runner::write_rows(NamedArrays rows) {
  if (!writer_) {
    held_bytes_ += storage::memory_of(rows);
    const double samples = std::min(samples_.end / samples_.interval + 2, 128.0);
    return append_rows(held_->arrays, std::move(rows), static_cast<std::size_t>(samples));
  }
  queue_.add(WriteQueue::Load::rows, storage::memory_of(rows),
             [&] { return [this, kept = std::move(rows)] { writer_->add_rows(kept); }; });
}

RunProgress Runner::run_progress() const {
  const EventCounts counts = gas_->counts();
  const double end = gas_->start().time + test_.expected_end;
  return {gas_->time(), counts.impacts + counts.wall_impacts,
          std::max(end, gas_->time()) + later_time_, test_.results};
}

// A target is tested at some ends of blocks, and at run.time. A run that is resumed at such a time
// tests it again, so a checkpoint need not record the outcome.
bool Runner::meets_target() {
  const Config& config = stage();
  const double now = engine().time();
  if (config.target.empty() || now == tested_at_) return false;
  const bool at_stage = observables_->is_at_stage(now);
  if (!at_stage && (now != config.time || now <= config.equilibration.value_or(0))) return false;
  tested_at_ = now;
  NamedArrays sums;
  if (at_stage) {
    sums = observables_->totals();
  } else {
    // Only the end of a run closes a block here, so a copy has to end.
    if (observables_->wants_drain()) add_rows(observables_->drain());
    observables_->save(sums);
    Observables ending(config, sums, Blocks::read(HeldArrays(observables_->totals())));
    ending.sample(now, engine(), true, [this] { make_room(); });
    sums = ending.totals();
  }
  test_ = TargetTest(config, sums, static_cast<double>(run_progress().impacts));
  if (!test_.ends_run || now < config.time) return false;
  frames_.end = samples_.end = now;
  return true;
}

void Runner::take_stop() {
  if (is_huge()) queue_.wait();
  NamedArrays rows = observables_->stop(engine(), [this] { make_room(); });
  if (!rows.arrays.empty()) add_rows(std::move(rows));
}

void Runner::take_sample(double label, bool last) {
  // Some samples take as much memory as a frame, so a large run never has both at once.
  if (is_large()) queue_.wait();
  NamedArrays rows = observables_->sample(engine().time(), engine(), last, [this] { make_room(); });
  if (const Physics& gas = gas_->physics();
      !gas.box.resizes() &&
      (config_.initial.own_boxes || gas.box.size != config_.physics.box.size)) {
    rows.put(packing_path, std::vector{gas.packing_fraction()}, {}, packing_description);
  }
  add_rows(std::move(rows), label);
  if (is_large()) return_freed_memory();
}

void Runner::take_frame(double label) {
  if (!writer_) {
    make_room();
    return append_rows(held_->arrays, gas_->frame(label));
  }
  constexpr std::size_t overhead = 4096;
  const std::size_t bytes = overhead + storage::frame_bytes_per_body * engine().body_count();
  queue_.add(WriteQueue::Load::bodies, bytes, [&] {
    make_room();
    return [this, frame = gas_->frame(label)]() mutable { writer_->add_frame(std::move(frame)); };
  });
}

NamedArrays Runner::saved_state() {
  NamedArrays state;
  gas_->save(state);
  if (stage_) joined_.save(state);
  observables_->save(state);
  state.put("run/taken", std::vector{frames_.taken, samples_.taken}, {},
            "How many frames and samples had been taken");
  return state;
}

// The stage in hand has its totals at the top too, as the last stage will.
NamedArrays Runner::totals(bool with_curves) const {
  NamedArrays own = stage_totals(with_curves);
  if (!stage_) return own;
  NamedArrays all;
  std::ranges::copy_if(own.arrays, std::inserter(all.arrays, all.arrays.end()),
                       [](const auto& entry) { return !entry.first.starts_with("blocks/"); });
  put_group(all, stage_group(gas_->start().number), std::move(own));
  return all;
}

storage::Progress Runner::progress(bool with_curves) const {
  return {gas_->time(), gas_->engine().state_hash(), totals(with_curves)};
}

void Runner::checkpoint() {
  writer();
  if (observables_->wants_drain()) add_rows(observables_->drain());
  checkpoint_due_ = Clock::time_point::max();
  queue_.add(WriteQueue::Load::bodies, state_bytes_per_body * engine().body_count(), [&] {
    make_room();
    return [this, state = saved_state(), now = progress(true)] {
      writer_->checkpoint(state, now);
      checkpoint_due_ = seconds_from_now(config_.checkpoint_seconds);
    };
  });
}

void Runner::reach_end() {
  engine().advance_to(samples_.end,
                      [this](std::span<const Impact> impacts) { observables_->accept(impacts); });
  const bool is_open = !stage().target.empty();
  if (!is_open || !samples_.has_ended()) take_sample(gas_->time(), true);
  if (is_last_stage() ? !is_open || !frames_.has_ended() : frames_.interval > 0)
    take_frame(gas_->time());
  test_.expected_end = samples_.end;
}

RunStatus Runner::finish() {
  if (observables_->wants_drain()) add_rows(observables_->drain());
  if (!writer_) {
    reach_end();
    held_->arrays.arrays.merge(totals(false).arrays);
    held_->arrays.arrays["parameters/state_hash"] = {fmt::format("{:016x}", engine().state_hash())};
    if (options_.progress) options_.progress(run_progress());
    return RunStatus::finished;
  }
  queue_.wait();
  make_room();
  if (!writer_->last_checkpoint(
          saved_state(), [this] { return progress(true); }, options_.stop)) {
    return RunStatus::stopped;
  }
  if (is_large()) return_freed_memory();
  reach_end();
  queue_.wait();
  writer_->finish(
      progress(false),
      [this](const ArraySource& stored) {
        Measurement measured = measure(config_, Blocks::read(stored), stored);
        judge_target(config_.target, measured.estimates, at_time(measured.end));
        for (auto& [path, estimate] : measured.estimates) {
          if (!policy_.stores_warnings) estimate = {estimate.mean, estimate.error};
        }
        return measured_arrays(measured);
      },
      policy_.syncs_short_run);
  needs_attention({});
  return RunStatus::finished;
}

}  // namespace rotorgas
