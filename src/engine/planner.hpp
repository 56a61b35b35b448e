#pragma once

#include <cstdint>
#include <vector>

#include "engine/solver.hpp"

namespace rotorgas {

/// How to solve the coming windows.
struct WindowPlan {
  double window = 0;
  Grid grid;
  bool end_proxies = false;
  Cuts cuts{1, 1, 1};
};

/// Picks windows, cells, proxies and tiles as the run goes, by a model of their cost that is fed
/// with a sample of the bodies and with the share of them that recent windows saw hit.
class Planner {
 public:
  Planner(const Dynamics& dynamics, const Population& population, const Tuning& tuning);

  const WindowPlan& plan(Crew& crew);
  /// Takes note of a window that was solved.
  void learn(const Broadphase& broadphase, const Effort& effort);

 private:
  struct Sample {
    double reach;
    double speed;
  };

  void take_sample();
  void find_top_speed(Crew& crew);
  void choose(std::size_t threads);
  /// Processor cycles per body and unit of time.
  double cost(double window, double width) const;
  /// How far a typical rotor turns in a window.
  double turn(double window) const {
    return rotor_share_ > 0 ? spin_rate_ / rotor_share_ * window : 0;
  }
  double crowding(const Broadphase& broadphase) const;
  std::size_t most_cells() const { return 2 * population_.size + 64; }

  const Dynamics& dynamics_;
  const Population& population_;
  Tuning tuning_;
  WindowPlan plan_;
  std::size_t threads_ = 0;
  bool due_ = true;
  double width_ = 0;
  Cell cells_{};  ///< that the cuts were chosen for

  std::vector<Sample> samples_;
  double mean_reach_ = 0;
  double mean_speed_ = 0;
  double top_speed_ = 0;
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
