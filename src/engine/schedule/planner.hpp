#pragma once

#include <cstddef>
#include <optional>

#include "engine/schedule/cost_model.hpp"
#include "engine/schedule/effort.hpp"
#include "engine/schedule/plan.hpp"
#include "engine/schedule/survey.hpp"
#include "rotorgas/model/tuning.hpp"

namespace rotorgas {

/// Lays out the cells, the buckets and the domains, for the skin and covers that cost least.
/// It then watches whether the gas keeps to what the model took it for.
class Planner {
 public:
  Planner(const EventRules& rules, const Tuning& tuning);

  /// For the gas at `now`, which will not run past `last`. The epoch would end at `free_length`,
  /// if no turn of the box cut it short.
  Plan plan(const Population& bodies, double now, double last, double free_length,
            std::size_t domains);
  /// Takes note of what all domains did in a `lapse` of time, of which the busiest did the share
  /// `busiest` of the queries. Returns whether a new plan would pay.
  bool learn(const Effort& effort, double lapse, double busiest);

 private:
  /// The queries of all bodies in unit time, if flights end at `hit_rate`.
  double query_rate(double hit_rate) const;
  void set_grid(Plan& plan, const Survey& gas) const;
  void set_filter(Plan& plan) const;
  void set_calendar(Plan& plan) const;

  const EventRules& rules_;
  std::optional<double> window_;
  double bodies_;
  CostModel model_;
  std::vector<std::vector<ScaleBin>> scale_bins_;  ///< by species

  double hit_rate_ = 0;    ///< at which one body's flights end
  double reach_ = 0;       ///< of the last plan
  double density_ = 0;     ///< as last measured; 0 once a plan has proved wrong
  double correction_ = 1;  ///< the true rate of queries over the model's
  Forecast chosen_;
  double domains_ = 1;

  /// What has happened since the last judgement.
  struct Watch {
    Effort effort;
    double lapse = 0;
    double busiest = 0;  ///< the queries of the busiest domain
  };

  Watch watch_;
  double patience_ = 0.25;  ///< the queries for each body that a plan is given at least
};

}  // namespace rotorgas
