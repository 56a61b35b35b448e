#include "run/runner.hpp"

#include <algorithm>
#include <utility>

#include "config/given_bodies.hpp"
#include "observe/estimate.hpp"
#include "start/interruption.hpp"
#include "storage/frames.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t state_bytes_per_body = 200;
constexpr std::chrono::milliseconds longest_stretch(500);

std::size_t memory_of(const NamedArrays& arrays) {
  constexpr std::size_t bytes_per_entry = 400;
  std::size_t bytes = 0;
  for (const auto& [path, array] : arrays.arrays) {
    bytes += bytes_per_entry + storage::bytes_of(array).size();
  }
  return bytes;
}

std::chrono::steady_clock::time_point seconds_from_now(double seconds) {
  return std::chrono::steady_clock::now() +
         std::chrono::nanoseconds(static_cast<std::int64_t>(std::min(seconds, 1e9) * 1e9));
}

}  // namespace

Runner::Runner(const Config& config, const std::filesystem::path& output,
               std::unique_ptr<storage::ArrayFile> earlier, const RunOptions& options,
               const RunPolicy& policy)
    : config_(config),
      options_(options),
      policy_(policy),
      frames_{config.snapshot_interval, config.time},
      samples_{config.sample_interval, config.time},
      writer_(output, config.physics, resolved_text(config), policy.files),
      queue_(policy.has_spare_core || is_large()) {
  try {
    policy_.execute([&] {
      const InterruptibleStart interruptible(options_.stop);
      earlier ? restore(*earlier) : start();
    });
  } catch (const StartInterrupted&) {
    return;
  }
  engine_->set_interrupt([this] { return is_stopping(); });
  if (is_large()) return_freed_memory();
  checkpoint_due_ = seconds_from_now(config_.checkpoint_seconds);
  if (options_.progress) {
    options_.progress(
        {engine_->time(), engine_->counts().impacts + engine_->counts().wall_impacts});
  }
}

void Runner::make_room() {
  if (!is_huge()) return;
  engine_->release_history();
  engine_->set_low_memory(true);
}

void Runner::start() {
  std::optional<Config> replica;
  if (config_.initial.bodies.empty() && !config_.initial.from_point.empty()) {
    load_replica_bodies(replica.emplace(config_));
  }
  engine_.emplace(config_.physics, initial_bodies(replica ? *replica : config_, options_.warn),
                  config_.tuning);
  observables_.emplace(config_, *engine_);
}

void Runner::restore(const storage::ArrayFile& earlier) {
  writer_.carry_on(earlier);
  const NamedArrays state = storage::load_checkpoint(earlier);
  engine_.emplace(config_.physics, state, config_.tuning);
  observables_.emplace(config_, state);
  const auto& taken = state.get<std::int64_t>("run/taken", 2);
  frames_.taken = taken[0];
  samples_.taken = taken[1];
}

RunStatus Runner::run() {
  if (!engine_) return RunStatus::stopped;  // before its bodies were in place
  std::optional<RunStatus> status;
  while (!status) policy_.execute([&] { status = step(); });
  return *status;
}

std::optional<RunStatus> Runner::step() {
  const Clock::time_point stretch_end = Clock::now() + longest_stretch;
  const std::function<bool()> pause = [&] { return needs_attention(stretch_end); };
  do {
    // A multiple that rounding puts just short of the end is where an extension must take over.
    const double target = std::min({frames_.next(), samples_.next(), config_.time});
    if (advance_to(target, pause)) {
      if (!frames_.has_regular() && !samples_.has_regular()) return finish();
      if (samples_.is_due(target)) take_sample();
      if (frames_.is_due(target)) take_frame();
    }
  } while (!pause());

  if (queue_.failed()) queue_.wait();
  if (observables_->wants_drain()) write_rows(observables_->drain());
  if (stopping_ || Clock::now() >= checkpoint_due_.load()) checkpoint();
  if (!stopping_) return std::nullopt;
  queue_.wait();
  return RunStatus::stopped;
}

bool Runner::advance_to(double time, const std::function<bool()>& pause) {
  try {
    return engine_->advance_to(
        std::max(time, engine_->time()),
        [this](std::span<const Impact> impacts) { observables_->accept(impacts); }, pause);
  } catch (const RunError&) {
    // The engine stands at the last good time, and users will want to see what led there.
    checkpoint();
    queue_.wait();
    throw;
  }
}

bool Runner::is_stopping() {
  stopping_ = stopping_ || (options_.stop && options_.stop());
  return stopping_;
}

bool Runner::needs_attention(Clock::time_point stretch_end) {
  if (options_.progress) {
    const EventCounts counts = engine_->counts();
    options_.progress({engine_->time(), counts.impacts + counts.wall_impacts});
  }
  if (is_huge()) engine_->set_low_memory(queue_.holds(WriteQueue::Load::bodies));
  return is_stopping() || queue_.failed() || observables_->wants_drain() ||
         Clock::now() >= std::min(stretch_end, checkpoint_due_.load());
}

void Runner::write_rows(NamedArrays rows) {
  queue_.add(WriteQueue::Load::rows, memory_of(rows),
             [&] { return [this, kept = std::move(rows)] { writer_.add_rows(kept); }; });
}

void Runner::take_sample() {
  // Some samples take as much memory as a frame, so a large run never has both at once.
  if (is_large()) queue_.wait();
  write_rows(observables_->sample(engine_->time(), *engine_, [this] { make_room(); }));
  if (is_large()) return_freed_memory();
  ++samples_.taken;
}

void Runner::take_frame() {
  constexpr std::size_t overhead = 4096;
  const std::size_t bytes = overhead + storage::frame_bytes_per_body * engine_->body_count();
  queue_.add(WriteQueue::Load::bodies, bytes, [&] {
    make_room();
    return [this, step = frames_.taken++,
            frame = storage::capture_frame(config_.physics, engine_->time(), *engine_)]() mutable {
      writer_.add_frame(step, std::move(frame));
    };
  });
}

NamedArrays Runner::saved_state() {
  NamedArrays state;
  engine_->save(state);
  observables_->save(state);
  state.put("run/taken", std::vector{frames_.taken, samples_.taken}, {},
            "How many frames and samples had been taken");
  return state;
}

storage::Progress Runner::progress() const {
  return {engine_->time(), engine_->state_hash(), observables_->totals()};
}

void Runner::checkpoint() {
  if (observables_->wants_drain()) write_rows(observables_->drain());
  checkpoint_due_ = Clock::time_point::max();
  queue_.add(WriteQueue::Load::bodies, state_bytes_per_body * engine_->body_count(), [&] {
    make_room();
    return [this, state = saved_state(), now = progress()] {
      writer_.checkpoint(state, now);
      checkpoint_due_ = seconds_from_now(config_.checkpoint_seconds);
    };
  });
}

RunStatus Runner::finish() {
  if (observables_->wants_drain()) write_rows(observables_->drain());
  queue_.wait();
  make_room();
  if (!writer_.last_checkpoint(
          saved_state(), [this] { return progress(); }, options_.stop)) {
    return RunStatus::stopped;
  }
  if (is_large()) return_freed_memory();
  engine_->set_interrupt({});
  engine_->advance_to(config_.time,
                      [this](std::span<const Impact> impacts) { observables_->accept(impacts); });
  take_sample();
  take_frame();
  queue_.wait();
  writer_.finish(
      progress(),
      [this](const ArraySource& stored) {
        Estimates estimates = estimate_averages(config_, stored);
        if (!policy_.stores_warnings) {
          for (auto& [path, estimate] : estimates) estimate.warnings.clear();
        }
        return result_arrays(estimates);
      },
      policy_.syncs_short_run);
  needs_attention({});
  return RunStatus::finished;
}

}  // namespace rotorgas
