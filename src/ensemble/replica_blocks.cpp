#include "ensemble/replica_blocks.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "ensemble/replica.hpp"
#include "migrate/stored_files.hpp"

namespace rotorgas {

void read_in_order(std::size_t count,
                   const std::function<std::function<void()>(std::size_t)>& read) {
  using Step = std::function<void()>;
  std::size_t next = 0;
  const auto deal = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  tbb::parallel_pipeline(
      std::min(2 * tbb::this_task_arena::max_concurrency(), 32),
      tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<std::size_t, Step>(tbb::filter_mode::parallel, read) &
          tbb::make_filter<Step, void>(tbb::filter_mode::serial_in_order,
                                       [](const Step& step) { step(); }));
}

ReplicaBlocks::ReplicaBlocks(const std::filesystem::path& folder, const SweepPoint& point,
                             const storage::FileStore& files, Maker make)
    : folder_(folder), point_(point), files_(files), make_(std::move(make)) {}

void ReplicaBlocks::add(std::size_t number, Blocks blocks) {
  constexpr std::size_t most_kept_sums = std::size_t{4} << 20U;
  if (numbers_.empty()) {
    pooled_ = blocks;
  } else {
    pooled_.add(blocks);
  }
  for (const auto& entry : blocks.tables) kept_sums_ += entry.second.sums.size();
  if (numbers_.empty() || kept_sums_ <= most_kept_sums) kept_.push_back(std::move(blocks));
  numbers_.push_back(number);
}

Blocks ReplicaBlocks::read(std::size_t number) const {
  const Replica replica(folder_, point_, number, files_);
  if (!replica.stored) throw InputError(replica.file.string() + " changed while it was averaged");
  const storage::ArrayFile& file = *replica.stored;
  return make_ ? make_(file) : migrate::read_blocks(point_.config, file, file.header().format);
}

Runs ReplicaBlocks::runs(bool only_first) const {
  const std::size_t count = only_first ? 1 : numbers_.size();
  const auto for_each = [this](const Runs::Visitor& visit) {
    std::ranges::for_each(kept_, visit);
    read_in_order(numbers_.size() - kept_.size(), [&](std::size_t k) {
      return [&visit, blocks = read(numbers_[kept_.size() + k])] { visit(blocks); };
    });
  };
  const auto remade = [this, count](const Maker& make) {
    const auto other = std::make_shared<ReplicaBlocks>(folder_, point_, files_, make);
    read_in_order(count, [&](std::size_t k) {
      return [&, k, blocks = other->read(numbers_[k])] { other->add(numbers_[k], blocks); };
    });
    Runs made = other->runs(false);
    made.for_each = [other, inner = made.for_each](const Runs::Visitor& visit) { inner(visit); };
    return made;
  };
  return {.pooled = only_first ? kept_[0] : pooled_,
          .count = static_cast<double>(count),
          .for_each = for_each,
          .remade = remade};
}

}  // namespace rotorgas
