#pragma once

#include <vector>

#include "observe/averages.hpp"

namespace rotorgas {

/// The errors of formulas of the sums of several replicas, from how the replicas differ.
class ReplicaSpread {
 public:
  /// The formulas must outlive this.
  ReplicaSpread(const Averages& averages, std::vector<const Formula*> formulas);

  /// Takes one replica, arranged like the blocks of `averages`.
  void add(const Blocks& replica);
  /// Of one formula. `own` is the error that it knows for itself, if it has no blocks to show one.
  double error(std::size_t formula, std::optional<double> own, double memory) const;

 private:
  /// Sums over replicas of some numbers, and of their squares, in units of `scale`.
  struct Moments {
    double scale = 0;
    std::vector<double> sums;
    std::vector<double> squares;

    void add(const std::vector<double>& values);
  };

  const Averages& averages_;
  std::vector<const Formula*> formulas_;
  bool pools_;
  std::vector<Moments> moments_;  ///< a replica's whole effect, and then the waves of its blocks'
};

}  // namespace rotorgas
