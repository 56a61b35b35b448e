#pragma once

#include <functional>
#include <memory>
#include <span>

#include "observe/archive.hpp"
#include "observe/blocks/blocks.hpp"
#include "rotorgas/model/body.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// Everything that a run measures. It knows no file: it hands out arrays by their path in one.
/// Those that it gives at a stop have rows in their first dimension, which go at the end of the
/// dataset of that path: one row for a series, any number for a log.
class Observables {
 public:
  /// Called before a stop takes memory for every body.
  using Release = std::function<void()>;

  /// For a run that starts from `start` at time 0.
  Observables(const Config& config, const BodySource& start);
  /// For a run that carries on from what save() stored, and the `closed` blocks of totals().
  Observables(const Config& config, const NamedArrays& saved, const Blocks& closed,
              Archive::MayLack may_lack = nullptr);
  ~Observables();

  /// Takes in impacts, from any number of threads at a time.
  void accept(std::span<const Impact> impacts);
  /// When stop() is next due. It comes before any sample of the same time.
  double next_stop() const;
  NamedArrays stop(
      const BodySource& gas, const Release& release_memory = [] {});
  /// Whether a block at whose end a target is to be tested has just ended, at `time`.
  bool is_at_stage(double time) const;
  /// Takes a sample. After the `last`, only totals() may be called.
  NamedArrays sample(
      double time, const BodySource& gas, bool last = false, const Release& release_memory = [] {});
  /// Rows of logs that have piled up since the last stop, if there are many; else nothing. Call it
  /// while the engine pauses.
  NamedArrays drain();
  /// Whether drain() has something to give.
  bool wants_drain() const;
  /// Arrays that are replaced rather than appended to: bin edges, and the sums by blocks.
  NamedArrays totals() const;
  /// Adds the rest of the state to `saved`, under "observe/". It may be called between stops, and
  /// comes before the totals() that go with it.
  void save(NamedArrays& saved) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rotorgas
