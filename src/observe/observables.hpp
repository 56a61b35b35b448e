#pragma once

#include <functional>
#include <memory>
#include <span>

#include "rotorgas/model/body.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/model/named_arrays.hpp"

namespace rotorgas {

/// Everything that a run measures. It knows no file: it hands out arrays by their path in one.
class Observables {
 public:
  /// For a run that starts from `start` at time 0.
  Observables(const Config& config, const BodySource& start);
  /// For a run that carries on from what save() stored.
  Observables(const Config& config, const NamedArrays& saved);
  ~Observables();

  /// Takes in impacts, from any number of threads at a time.
  void accept(std::span<const Impact> impacts);
  /// Measures the gas at a sample time. Each array has rows in its first dimension, which go at
  /// the end of the dataset of its path: one row for a series, any number for a log.
  /// `release_memory` is called first if the sample takes memory for every body.
  NamedArrays sample(
      double time, const BodySource& gas, const std::function<void()>& release_memory = [] {});
  /// Rows of logs that have piled up since the last sample, if there are many; else nothing. Call
  /// it between windows.
  NamedArrays drain();
  /// Whether drain() has something to give.
  bool wants_drain() const;
  /// Arrays that are replaced rather than appended to: bin edges, and averages gathered so far.
  NamedArrays totals() const;
  /// Adds the whole state to `saved`, under "observe/". It may be called between samples.
  void save(NamedArrays& saved) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rotorgas
