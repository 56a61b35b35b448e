#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "observe/observables.hpp"
#include "rotorgas/run/run.hpp"
#include "run/joined_rows.hpp"
#include "run/run_policy.hpp"
#include "run/staged_engine.hpp"
#include "run/target_test.hpp"
#include "run/timetable.hpp"
#include "run/write_queue.hpp"
#include "storage/output_lock.hpp"
#include "storage/run_writer.hpp"

namespace rotorgas {

/// A run that writes nothing unless it has to make a checkpoint, or has an output and outgrows the
/// memory. Its config must ask for no frame but the last.
struct HeldRun {
  /// Its series, sums, last frame and hash under their paths in a file; empty once it has a file.
  NamedArrays arrays;
  std::optional<storage::OutputLock> lock;  ///< of that file
};

/// Takes one run from its start, or from a checkpoint, to its end or a stop.
class Runner {
 public:
  /// Carries on from `earlier` unless that is null. The caller holds the output's lock, unless the
  /// run is `held`.
  Runner(const Config& config, const std::filesystem::path& output,
         std::unique_ptr<storage::ArrayFile> earlier, const RunOptions& options,
         const RunPolicy& policy, HeldRun* held = nullptr);

  RunStatus run();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_large() const { return config_.physics.body_count() >= 20000; }
  /// A huge run frees most of the engine's memory before it copies the bodies, so as never to hold
  /// both.
  bool is_huge() const { return config_.physics.body_count() >= 300000; }
  void make_room();
  Engine& engine() { return gas_->engine(); }
  /// The config of the stage in hand, or that of a run without stages.
  const Config& stage() const { return stage_ ? *stage_ : config_; }
  bool is_last_stage() const { return gas_->start().number + 1 >= config_.stages.size(); }
  /// A held run gets one only now, with its rows so far.
  storage::RunWriter& writer();
  void start();
  void restore(const storage::ArrayFile& earlier);
  /// Goes on for a stretch, and says how the run ended if it has.
  std::optional<RunStatus> step();
  bool advance_to(double time, const std::function<bool()>& pause);
  bool is_stopping();
  /// Reports progress, and says whether the loop has something to do.
  bool needs_attention(Clock::time_point stretch_end);
  /// Takes the rows of the observables. Those of a sample have the time `label`.
  void add_rows(NamedArrays rows, double label = 0);
  void write_rows(NamedArrays rows);
  RunProgress run_progress() const;
  /// Whether the target, if there is one, ends the run at the present time.
  bool meets_target();
  void take_stop();
  void take_sample(double label, bool last = false);
  void take_frame(double label);
  /// The observables' totals, with their curves if wanted, under their paths in a file.
  NamedArrays totals(bool with_curves) const;
  NamedArrays saved_state();
  storage::Progress progress(bool with_curves) const;
  void checkpoint();
  RunStatus finish();
  void reach_end();

  // In runner_stages.cpp.
  /// Sets the stage's config, and where its timetables end.
  void adopt_stage();
  /// Follows a compression at one of its turns. Returns whether it has ended.
  bool follow_compression();
  void next_stage();
  /// The stage's totals so far, by their paths within its group.
  NamedArrays stage_totals(bool with_curves) const;

  const Config& config_;
  const RunOptions& options_;
  const RunPolicy& policy_;
  const std::filesystem::path& output_;
  HeldRun* held_;
  std::size_t held_bytes_ = 0;
  std::optional<StagedEngine> gas_;
  std::optional<Config> stage_;
  JoinedRows joined_{config_.physics.packing_fraction()};
  double later_time_ = 0;  ///< about how long the stages after this one will take
  std::optional<Observables> observables_;
  Timetable frames_;
  Timetable samples_;
  TargetTest test_;
  double tested_at_ = -1;
  bool stopping_ = false;
  /// Counted from the end of the last one, so that a slow disk cannot starve the run.
  std::atomic<Clock::time_point> checkpoint_due_;
  std::optional<storage::RunWriter> writer_;
  WriteQueue queue_;  // last, since its jobs use the members above
};

}  // namespace rotorgas
