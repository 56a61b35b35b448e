#pragma once

// The sums of a run in progress.

#include <deque>
#include <span>
#include <vector>

#include "observe/blocks/blocks.hpp"
#include "observe/blocks/schedule.hpp"

namespace rotorgas {

class BlockStore;

/// One table. It is for one thread at a time.
class BlockSums {
 public:
  BlockSums(const BlockStore& store, const TableKind& kind, std::size_t width);

  /// Adds `weight` times `values` to the open block.
  void add(std::span<const double> values, double weight = 1);
  /// Adds what running totals have gained since the last call.
  void add_growth(std::span<const double> totals);
  /// The columns of a key, in the block that holds `time`.
  std::span<double> at(double time, std::size_t key = 0);

  const std::vector<double>& keys() const { return keys_; }
  /// Keys must rise.
  void add_key(double key) { keys_.push_back(key); }

 private:
  friend class BlockStore;

  std::size_t row_size() const { return width_ * std::max<std::size_t>(1, keys_.size()); }

  const BlockStore& store_;
  const TableKind& kind_;
  std::size_t width_;
  std::vector<double> keys_;
  std::vector<std::vector<double>> rows_;  ///< the last is open; any may be short
  std::vector<double> totals_;
};

/// All tables of a run, and their schedule.
class BlockStore {
 public:
  BlockSums& table(const TableKind& kind, std::size_t width);

  /// Closes the open block, in which there were so many `events`.
  void close_block(double events);
  /// From now on every sum goes into the open block, so that the closed ones stay as they were at
  /// the last checkpoint.
  void begin_closing() { closing_ = true; }
  /// Adds the closed blocks, under "blocks/".
  void put(NamedArrays& arrays) const;
  /// Saves all that put() leaves out. Restoring needs the `closed` blocks that put() gave, then or
  /// at the run's end.
  void serialize(Archive& archive, const Blocks& closed);

  BlockSchedule schedule;

 private:
  friend class BlockSums;

  std::deque<BlockSums> tables_;
  bool closing_ = false;
  SampledPart sampled_;
};

}  // namespace rotorgas
