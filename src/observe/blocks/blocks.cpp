#include "observe/blocks/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "arrays/group_arrays.hpp"
#include "arrays/rows.hpp"
#include "model/stages.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

/// `table`, with the columns of each of `keys` that it has, and 0 for the others.
Table with_keys(const Table& table, const std::vector<double>& keys) {
  if (table.keys == keys) return table;
  Table wider{table.kind, table.width, keys};
  const std::size_t rows = table.sums.size() / table.row_size();
  wider.sums.resize(rows * wider.row_size());
  for (std::size_t k = 0; k < table.keys.size(); ++k) {
    const std::size_t place = std::ranges::lower_bound(keys, table.keys[k]) - keys.begin();
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(&table.sums[row * table.row_size() + k * table.width], table.width,
                  &wider.sums[row * wider.row_size() + place * table.width]);
    }
  }
  return wider;
}

/// Nothing unless all are whole. Counts are not once a block has been shared out.
std::optional<std::vector<std::int64_t>> whole_numbers(const std::vector<double>& sums) {
  std::vector<std::int64_t> counts(sums.size());
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (sums[k] == 0) continue;
    if (!(std::abs(sums[k]) < 0x1p62)) return std::nullopt;
    counts[k] = static_cast<std::int64_t>(sums[k]);
    if (static_cast<double>(counts[k]) != sums[k]) return std::nullopt;
  }
  return counts;
}

}  // namespace

Blocks Blocks::read(const ArraySource& stored) {
  if (!stored.contains(block_times_path)) {
    Blocks whole;
    while (stored.contains(stage_group(whole.stages.size()) + block_times_path)) {
      whole.stages.push_back(read(GroupArrays(stored, stage_group(whole.stages.size()))));
    }
    if (!whole.stages.empty()) return whole;
  }
  Blocks blocks{numbers_of(stored.read(block_times_path)),
                numbers_of(stored.read(block_clocks_path))};
  if (blocks.times.empty() || blocks.clocks.size() != blocks.times.size() ||
      !std::ranges::is_sorted(blocks.times) || !std::ranges::is_sorted(blocks.clocks)) {
    throw InputError("the stored edges of the blocks are damaged");
  }
  if (stored.contains(sampled_until_path)) {
    blocks.sampled = {numbers_of(stored.read(sampled_until_path)).at(0),
                      stored.contains(raw_samples_path)};
  }
  for (const TableKind* kind : declared_tables()) {
    const std::string path = kind->sums_path();
    if (!stored.contains(path)) continue;
    Array array = stored.read(path);
    Table table{kind, array.shape.size() == 3 ? array.shape[2] : 0};
    table.sums = numbers_of(std::move(array));
    if (stored.contains(kind->keys_path())) table.keys = numbers_of(stored.read(kind->keys_path()));
    if (table.width == 0 || !std::ranges::is_sorted(table.keys) ||
        table.sums.size() != (kind->timeless ? 1 : blocks.size()) * table.row_size()) {
      throw InputError("the stored array " + path + " has the wrong size");
    }
    blocks.tables[kind->name] = std::move(table);
  }
  return blocks;
}

void Blocks::put(NamedArrays& arrays) && {
  for (std::size_t k = 0; k < stages.size(); ++k) {
    NamedArrays own;
    std::move(stages[k]).put(own);
    put_group(arrays, stage_group(k), std::move(own));
  }
  if (!stages.empty()) return;
  const std::size_t blocks = size();
  arrays.put(block_times_path, std::move(times), {}, "The edges of the blocks of time");
  arrays.put(block_clocks_path, std::move(clocks), {},
             "The same by the gas's own clock, which slows as it cools freely");
  if (sampled.until > 0) {
    arrays.put(sampled_until_path, std::vector{sampled.until}, {},
               "The blocks up to this time were summed from the samples");
  }
  if (sampled.is_raw) {
    arrays.put<std::int64_t>(raw_samples_path, {1}, {}, "They count a frozen spin as heat");
  }
  for (auto& [name, table] : tables) {
    const TableKind& kind = *table.kind;
    const std::vector<std::size_t> shape{kind.timeless ? 1 : blocks, table.row_size() / table.width,
                                         table.width};
    if (auto counts = kind.counts ? whole_numbers(table.sums) : std::nullopt) {
      arrays.put(kind.sums_path(), std::move(*counts), shape, kind.description);
    } else {
      arrays.put(kind.sums_path(), std::move(table.sums), shape, kind.description);
    }
    if (table.keys.empty()) continue;
    arrays.put(kind.keys_path(), std::move(table.keys), {},
               "What each set of columns of the sums is for");
  }
}

double Blocks::time_at(double clock) const {
  const std::size_t after =
      std::clamp<std::size_t>(std::ranges::lower_bound(clocks, clock) - clocks.begin(), 1, size());
  const double length = clocks[after] - clocks[after - 1];
  return std::lerp(times[after - 1], times[after],
                   length > 0 ? (clock - clocks[after - 1]) / length : 1);
}

Blocks Blocks::between(const std::vector<double>& edges) const {
  if (edges == times) return *this;
  Blocks other{edges, {}, sampled};
  for (const double edge : edges) {
    const std::size_t after = std::ranges::upper_bound(times, edge) - times.begin();
    other.clocks.push_back(
        after == 0 || after == times.size()
            ? clocks[after == 0 ? 0 : size()]
            : std::lerp(clocks[after - 1], clocks[after],
                        (edge - times[after - 1]) / (times[after] - times[after - 1])));
  }
  for (const auto& [name, table] : tables) {
    Table& made = other.tables[name] = {table.kind, table.width, table.keys};
    const std::size_t width = table.row_size();
    made.sums = table.kind->timeless ? table.sums : std::vector<double>(other.size() * width);
    for (std::size_t to = 0; to < other.size() && !table.kind->timeless; ++to) {
      for (std::size_t from = 0; from < size(); ++from) {
        const double shared =
            std::min(times[from + 1], edges[to + 1]) - std::max(times[from], edges[to]);
        if (shared <= 0) continue;
        const double share = shared / (times[from + 1] - times[from]);
        for (std::size_t k = 0; k < width; ++k) {
          made.sums[to * width + k] += share * table.sums[from * width + k];
        }
      }
    }
  }
  return other;
}

Blocks Blocks::cut(double from, double until) const {
  until = std::min(until, times.back());
  std::vector<double> edges{std::min(from, until)};
  for (const double time : times) {
    if (time > from && time < until) edges.push_back(time);
  }
  if (until > from) edges.push_back(until);
  return between(edges);
}

Blocks Blocks::arranged_like(const Blocks& other) const {
  Blocks made = between(other.times);
  std::erase_if(made.tables,
                [&](const auto& entry) { return !other.tables.contains(entry.first); });
  for (const auto& [name, pattern] : other.tables) {
    Table& table = made.tables[name];
    if (table.width == pattern.width && table.keys.empty() == pattern.keys.empty()) {
      table = with_keys(table, pattern.keys);
    } else {
      table = {pattern.kind, pattern.width, pattern.keys, std::vector<double>(pattern.sums.size())};
    }
  }
  return made;
}

std::size_t Blocks::sum_count() const {
  std::size_t count = 0;
  for (const auto& entry : tables) count += entry.second.sums.size();
  for (const Blocks& stage : stages) count += stage.sum_count();
  return count;
}

void Blocks::divide(double copies) {
  for (auto& entry : tables) {
    for (double& sum : entry.second.sums) sum /= copies;
  }
  for (Blocks& stage : stages) stage.divide(copies);
}

void Blocks::add(const Blocks& other) {
  for (std::size_t k = 0; k < stages.size(); ++k) stages[k].add(other.stages.at(k));
  sampled = {std::max(sampled.until, other.sampled.until), sampled.is_raw || other.sampled.is_raw};
  for (const auto& [name, table] : other.tables) {
    const std::size_t rows = table.kind->timeless ? 1 : size();
    Table& own = tables[name];
    if (own.kind == nullptr || (own.keys.empty() && !table.keys.empty())) {
      own = {table.kind, table.width, table.keys, std::vector<double>(rows * table.row_size())};
    }
    if (own.keys == table.keys || own.width != table.width) continue;
    std::vector<double> keys;
    std::ranges::set_union(own.keys, table.keys, std::back_inserter(keys));
    own = with_keys(own, keys);
  }
  const auto add_tables = [this](const Blocks& alike) {
    for (const auto& [name, table] : alike.tables) {
      std::vector<double>& sums = tables.at(name).sums;
      std::ranges::transform(sums, table.sums, sums.begin(), std::plus{});
    }
  };
  other.is_arranged_like(*this) ? add_tables(other) : add_tables(other.arranged_like(*this));
}

bool Blocks::is_arranged_like(const Blocks& other) const {
  return times == other.times &&
         std::ranges::equal(tables, other.tables, [](const auto& one, const auto& another) {
           const Table& a = one.second;
           const Table& b = another.second;
           return a.kind == b.kind && a.width == b.width && a.keys == b.keys;
         });
}

}  // namespace rotorgas
