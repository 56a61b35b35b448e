#include "observe/blocks/block_sums.hpp"

#include <algorithm>
#include <bit>

namespace rotorgas {

BlockSums::BlockSums(const BlockStore& store, const TableKind& kind, std::size_t width)
    : store_(store), kind_(kind), width_(width), rows_(1) {}

void BlockSums::add(std::span<const double> values, double weight) {
  std::vector<double>& row = rows_.back();
  row.resize(row_size());
  for (std::size_t k = 0; k < values.size(); ++k) row[k] += weight * values[k];
}

void BlockSums::add_growth(std::span<const double> totals) {
  add(totals);
  add(totals_, -1);
  totals_.assign(totals.begin(), totals.end());
}

std::span<double> BlockSums::at(double time, std::size_t key) {
  const std::vector<double>& edges = store_.schedule.times();
  std::size_t block = rows_.size() - 1;
  if (time < edges.back() && !store_.closing_ && !kind_.timeless) {
    block = std::max<std::size_t>(1, std::ranges::upper_bound(edges, time) - edges.begin()) - 1;
  }
  rows_[block].resize(row_size());
  return std::span(rows_[block]).subspan(key * width_, width_);
}

BlockSums& BlockStore::table(const TableKind& kind, std::size_t width) {
  return tables_.emplace_back(*this, kind, width);
}

void BlockStore::close_block(double events) {
  const std::vector<bool> joins = schedule.close_block(events);
  for (BlockSums& table : tables_) {
    if (table.kind_.timeless) continue;
    for (std::size_t k = joins.size(); k-- > 1;) {
      if (!joins[k]) continue;
      std::vector<double>& earlier = table.rows_[k - 1];
      const std::vector<double>& later = table.rows_[k];
      earlier.resize(std::max(earlier.size(), later.size()));
      std::ranges::transform(later, earlier, earlier.begin(), std::plus{});
      table.rows_.erase(table.rows_.begin() + static_cast<std::ptrdiff_t>(k));
    }
    table.rows_.emplace_back();
  }
}

void BlockStore::put(NamedArrays& arrays) const {
  Blocks closed{schedule.times(), schedule.clocks(), sampled_};
  for (const BlockSums& table : tables_) {
    const std::size_t rows = table.kind_.timeless ? 1 : closed.size();
    const std::size_t size = table.row_size();
    std::vector<double> sums(rows * size);
    for (std::size_t k = 0; k < rows; ++k) std::ranges::copy(table.rows_[k], &sums[k * size]);
    closed.tables[table.kind_.name] = {&table.kind_, table.width_, table.keys_, std::move(sums)};
  }
  std::move(closed).put(arrays);
}

// One array holds, for each table, its count of keys, its totals and its open row.
void BlockStore::serialize(Archive& archive, const Blocks& closed) {
  schedule.serialize(archive);
  if (archive.restores()) sampled_ = closed.sampled;
  for (BlockSums& table : tables_) {
    const TableKind& kind = table.kind_;
    std::vector<double> state{static_cast<double>(table.keys_.size()),
                              static_cast<double>(table.totals_.size())};
    state.insert(state.end(), table.totals_.begin(), table.totals_.end());
    state.insert(state.end(), table.rows_.back().begin(), table.rows_.back().end());
    // A long row loses its last zeros, but keeps a round length, which replicas then share.
    const std::size_t head = 2 + table.totals_.size();
    while (state.size() > head && state.back() == 0) state.pop_back();
    const std::size_t kept = std::bit_ceil(std::max<std::size_t>(state.size() - head, 512));
    state.resize(head + std::min(kept, table.row_size()));
    archive.rows(std::string("open_") + kind.name, state, 1);
    if (!archive.restores()) continue;

    const auto damaged = [&] {
      return InputError("the stored array " + kind.sums_path() + " does not fit the checkpoint");
    };
    if (state.size() < 2 || !(state[1] >= 0 && state[1] + 2 <= static_cast<double>(state.size()))) {
      throw damaged();
    }
    const auto found = closed.tables.find(kind.name);
    const Table* stored = found != closed.tables.end() ? &found->second : nullptr;
    if (stored != nullptr && !stored->keys.empty()) {
      table.keys_ = stored->keys;
      table.keys_.resize(std::min(table.keys_.size(), static_cast<std::size_t>(state[0])));
    }
    const auto open = state.begin() + 2 + static_cast<std::ptrdiff_t>(state[1]);
    table.totals_.assign(state.begin() + 2, open);
    table.rows_.assign(kind.timeless ? 1 : schedule.times().size(), {});
    table.rows_.back().assign(open, state.end());
    if (std::max(table.rows_.back().size(), table.totals_.size()) > table.row_size()) {
      throw damaged();
    }
    if (stored == nullptr || table.rows_.size() == 1) continue;
    if (closed.size() + 1 < table.rows_.size() || stored->width != table.width_) throw damaged();
    const std::size_t size = stored->row_size();
    for (std::size_t k = 0; k + 1 < table.rows_.size(); ++k) {
      const double* row = &stored->sums[k * size];
      table.rows_[k].assign(row, row + std::min(size, table.row_size()));
    }
  }
}

}  // namespace rotorgas
