#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas {

/// Keeps a shard's EnsembleProgress for any number of threads, and tells the user.
class ProgressTally {
 public:
  enum class Outcome {
    finished,
    reused,
    failed,
    unfinished,
    shared,  ///< another shard has taken it on
  };

  /// What one run has added so far. It counts as unfinished unless it is told otherwise.
  class Account {
   public:
    /// For a run that takes about so many `seconds` to get to the time `end`.
    Account(ProgressTally& tally, double seconds, double end);
    Account(const Account&) = delete;
    Account& operator=(const Account&) = delete;
    ~Account();

    /// Each takes what the function of that name in RunOptions is told.
    void progress(const RunProgress& now);
    void placing();

    Outcome outcome = Outcome::unfinished;

   private:
    using Clock = std::chrono::steady_clock;

    /// The mutex is held.
    void book();

    ProgressTally& tally_;
    double seconds_;
    double end_;
    double time_ = 0;
    std::int64_t impacts_ = 0;
    double booked_share_ = 0;
    std::optional<std::int64_t> booked_impacts_;  ///< nothing until its bodies are in place
    bool is_placing_ = false;
    Clock::time_point began_ = Clock::now();
    Clock::time_point due_;
  };

  /// `options` must outlive this.
  explicit ProgressTally(const EnsembleOptions& options) : options_(options) {}

  /// Adds runs to do, of about so many `seconds` each.
  void count_in(std::size_t runs, double seconds);
  /// Sets the seconds of the runs that a target is likely to add to those.
  void foresee(double seconds);
  /// For runs that end without having been run.
  void settle(std::size_t runs, double seconds, Outcome outcome);
  /// Has `edit` change the progress, and publishes that.
  void change(const std::function<void(EnsembleProgress&)>& edit);
  void warn(const std::string& warning);
  EnsembleProgress progress();

 private:
  /// The mutex is held for both.
  void count_out(std::size_t runs, double seconds_left, Outcome outcome);
  void publish();

  const EnsembleOptions& options_;
  std::mutex mutex_;
  EnsembleProgress progress_;
  double work_to_do_ = 0;
  double work_foreseen_ = 0;
  double work_done_ = 0;
};

}  // namespace rotorgas
