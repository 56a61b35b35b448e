// What a Runner does where a stage begins and ends.

#include "arrays/rows.hpp"
#include "config/run_length.hpp"
#include "observe/staged.hpp"
#include "run/runner.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {

void Runner::adopt_stage() {
  if (config_.stages.empty()) return;
  const StageStart& start = gas_->start();
  const std::vector<Config> planned = planned_stages(config_);
  stage_ = stage_config(config_, start, 1);
  const bool compresses = stage_->physics.box.compression.has_value();
  if (compresses) stage_->time = planned[start.number].time;  // only for the progress
  for (Timetable* table : {&frames_, &samples_}) {
    table->origin = start.time;
    table->end = compresses ? HUGE_VAL : latest_end(*stage_);
  }
  later_time_ = 0;
  for (std::size_t k = start.number + 1; k < planned.size(); ++k)
    later_time_ += expected_time(planned[k]);
  test_.expected_end = expected_time(*stage_);
}

// The last decades of the pressure take almost no time, so each landmark gets a sample.
bool Runner::follow_compression() {
  const BoxState box = engine().box_state().value_or(BoxState{});
  const double now = engine().time();
  if (box.at_landmark && joined_.last_sample() < now && !samples_.is_due(now))
    take_sample(gas_->time());
  return box.arrived;
}

NamedArrays Runner::stage_totals(bool with_curves) const {
  NamedArrays totals = observables_->totals();
  const HeldArrays held(totals);
  if (with_curves) totals.arrays.merge(measure(stage(), Blocks::read(held), held).curves.arrays);
  if (stage_) {
    put_stage_table(gas_->start(), gas_->engine().time(), gas_->present().packing_fraction(),
                    totals);
  }
  return totals;
}

void Runner::next_stage() {
  if (observables_->wants_drain()) add_rows(observables_->drain());
  reach_end();
  NamedArrays totals = stage_totals(false);
  joined_.end_stage(totals);
  // They no longer change, so they are stored once, as rows are.
  for (auto& entry : totals.arrays) {
    if (entry.second.shape.empty()) entry.second.shape = {1};
  }
  NamedArrays rows;
  put_group(rows, stage_group(gas_->start().number), std::move(totals));
  write_rows(std::move(rows));

  if (is_large()) queue_.wait();
  gas_->begin(config_.stages[gas_->start().number + 1]);
  adopt_stage();
  frames_.skip_origin();
  samples_.skip_origin();
  tested_at_ = -1;
  observables_.emplace(stage(), engine());
  take_stop();
  take_sample(gas_->time());
}

}  // namespace rotorgas
