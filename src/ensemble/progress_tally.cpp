#include "ensemble/progress_tally.hpp"

#include <algorithm>
#include <utility>

namespace rotorgas {

ProgressTally::Account::Account(ProgressTally& tally, double seconds, double end)
    : tally_(tally), seconds_(seconds), end_(end) {}

ProgressTally::Account::~Account() {
  const std::scoped_lock lock(tally_.mutex_);
  if (booked_impacts_) {
    book();
    --tally_.progress_.running;
  }
  if (is_placing_) --tally_.progress_.placing;
  tally_.count_out(1, seconds_ * (1 - booked_share_), outcome);
}

void ProgressTally::Account::progress(const RunProgress& now) {
  constexpr std::chrono::milliseconds report_interval(50);
  time_ = now.time;
  impacts_ = now.impacts;
  if (Clock::now() < due_) return;
  due_ = Clock::now() + report_interval;
  const std::scoped_lock lock(tally_.mutex_);
  if (std::exchange(is_placing_, false)) --tally_.progress_.placing;
  book();
  tally_.publish();
}

// A slow start has nothing to add, but must not leave the ensemble silent.
void ProgressTally::Account::placing() {
  if (Clock::now() < began_ + std::chrono::seconds(1)) return;
  const std::scoped_lock lock(tally_.mutex_);
  if (!std::exchange(is_placing_, true)) ++tally_.progress_.placing;
  tally_.publish();
}

void ProgressTally::Account::book() {
  const double share = time_ < end_ ? time_ / end_ : 1;
  const double work = seconds_ * (share - std::exchange(booked_share_, share));
  if (booked_impacts_) {
    tally_.progress_.impacts += impacts_ - *booked_impacts_;
    tally_.work_done_ += work;
  } else {
    ++tally_.progress_.running;
    tally_.work_to_do_ -= work;  // an earlier call did that
  }
  booked_impacts_ = impacts_;
}

void ProgressTally::count_in(std::size_t runs, double seconds) {
  const std::scoped_lock lock(mutex_);
  progress_.runs += runs;
  work_to_do_ += static_cast<double>(runs) * seconds;
}

void ProgressTally::foresee(double seconds) {
  const std::scoped_lock lock(mutex_);
  work_foreseen_ = seconds;
}

void ProgressTally::settle(std::size_t runs, double seconds, Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  count_out(runs, static_cast<double>(runs) * seconds, outcome);
}

void ProgressTally::count_out(std::size_t runs, double seconds_left, Outcome outcome) {
  if (outcome == Outcome::finished || outcome == Outcome::reused) progress_.finished += runs;
  if (outcome == Outcome::reused) progress_.reused += runs;
  if (outcome == Outcome::failed) progress_.failed += runs;
  if (outcome == Outcome::shared) progress_.runs -= runs;
  if (outcome != Outcome::unfinished) work_to_do_ -= seconds_left;
  publish();
}

void ProgressTally::change(const std::function<void(EnsembleProgress&)>& edit) {
  const std::scoped_lock lock(mutex_);
  edit(progress_);
  publish();
}

void ProgressTally::publish() {
  progress_.done =
      work_done_ > 0 ? work_done_ / (std::max(work_to_do_, work_done_) + work_foreseen_) : 0;
  if (options_.progress) options_.progress(progress_);
}

void ProgressTally::warn(const std::string& warning) {
  const std::scoped_lock lock(mutex_);
  if (options_.warn) options_.warn(warning);
}

EnsembleProgress ProgressTally::progress() {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

}  // namespace rotorgas
