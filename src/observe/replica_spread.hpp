#pragma once

#include <vector>

#include "observe/averages.hpp"

namespace rotorgas {

/// The errors of formulas of the sums of several replicas, from how the replicas differ.
class ReplicaSpread {
 public:
  /// The formulas must outlive this. `batches` is as in Runs.
  ReplicaSpread(const Averages& averages, std::vector<const Formula*> formulas, double batches);

  /// Takes the sums of `count` replicas, arranged like the blocks of `averages`.
  void add(const Blocks& batch, double count);
  /// Of one formula. `own` is the error that it knows for itself, if it has no blocks to show one.
  double error(std::size_t formula, std::optional<double> own, double memory) const;

 private:
  /// Sums over batches of some numbers, of them times the batch's count, and of their squares, in
  /// units of `scale`.
  struct Moments {
    double scale = 0;
    std::vector<double> sums;
    std::vector<double> weighted;
    std::vector<double> squares;

    void add(const std::vector<double>& values, double count);
  };

  const Averages& averages_;
  std::vector<const Formula*> formulas_;
  double batches_;
  bool pools_;
  std::vector<Moments> moments_;  ///< a batch's whole effect, and then the waves of its blocks'
};

}  // namespace rotorgas
