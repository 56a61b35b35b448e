#pragma once

#include <vector>

#include "engine/schedule/solver.hpp"

namespace rotorgas {

/// How to solve the coming windows.
struct WindowPlan {
  double window = 0;
  Grid grid;
  bool end_proxies = false;
  bool narrow = false;  ///< see WindowFrame
  Cuts cuts{1, 1, 1};
};

/// Picks windows, cells, proxies and tiles as the run goes, by a model of their cost that is fed
/// with a sample of the bodies and with the share of them that recent windows saw hit.
class Planner {
 public:
  Planner(const EventRules& rules, const Population& population, const Tuning& tuning);

  /// `now` is the time in the epoch.
  const WindowPlan& plan(Workers& workers, double now);
  /// Takes note of a window that was solved.
  void learn(const Broadphase& broadphase, const SolverStats& stats);

 private:
  struct Sample {
    double reach;
    double speed;
  };

  /// A body's velocity against the imposed flow, which is what the proxies follow.
  Vec3 own_velocity(const Motion& motion) const {
    const EpochFrame& frame = rules_.frame();
    return frame.plain() ? motion.velocity : motion.velocity - frame.rest_velocity(motion, now_);
  }
  void take_sample();
  void survey_speeds(Workers& workers);
  void choose(std::size_t threads);
  /// Processor cycles per body and unit of time.
  double cost(double window, double width) const;
  /// How far a typical rotor turns in a window.
  double turn(double window) const {
    return rotor_share_ > 0 ? spin_rate_ / rotor_share_ * window : 0;
  }
  double crowding(const Broadphase& broadphase) const;
  std::size_t most_cells() const { return 2 * population_.size + 64; }

  const EventRules& rules_;
  const Population& population_;
  Tuning tuning_;
  WindowPlan plan_;
  std::size_t threads_ = 0;
  bool due_ = true;
  double now_ = 0;
  double width_ = 0;
  Cell cells_{};  ///< that the cuts were chosen for

  std::vector<Sample> samples_;
  double mean_reach_ = 0;
  double mean_speed_ = 0;
  double top_speed_ = 0;
  double overall_speed_ = 0;  ///< the mean of all bodies, not of the sample
  double rotor_share_ = 0;
  double spin_rate_ = 0;
  double density_;       ///< as the bodies see it, which is higher than the mean in a clustered gas
  double hit_rate_ = 0;  ///< per body

  double windows_ = 0;  ///< since the last choice, and in them:
  double lapse_ = 0;
  double bodies_hit_ = 0;
  double patience_ = 1;  ///< windows until the next choice
};

}  // namespace rotorgas
