#include "run/joined_rows.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "arrays/rows.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

constexpr const char* supplied_path = "series/supplied";

Join join_of(const std::string& path) {
  const Join declared = declared_output(path).join;
  return declared == Join::usual && path.starts_with("series/") ? Join::level : declared;
}

std::vector<double>& reals_at(NamedArrays& arrays, const std::string& path) {
  return std::get<std::vector<double>>(arrays.arrays.at(path).values);
}

/// Sets each value of `row` to what `combine` makes of it and of that of `other`.
void combine_rows(Array& row, const Array& other, const auto& combine) {
  if (row.shape != other.shape) throw InputError("the stored totals of the stages are damaged");
  std::visit(
      [&]<class Values>(Values& values) {
        std::ranges::transform(values, std::get<Values>(other.values), values.begin(), combine);
      },
      row.values);
}

}  // namespace

Array JoinedRows::filler(const std::string& path, Array like) const {
  const double value = path == packing_path           ? first_packing_
                       : join_of(path) == Join::level ? NAN
                                                      : 0;
  if (auto* reals = std::get_if<std::vector<double>>(&like.values)) {
    std::ranges::fill(*reals, value);
  } else {
    std::ranges::fill(std::get<std::vector<std::int64_t>>(like.values), 0);
  }
  return like;
}

NamedArrays JoinedRows::join(NamedArrays rows, const StageStart& start, double label) {
  NamedArrays joined;
  NamedArrays sample;
  for (auto next = rows.arrays.begin(); next != rows.arrays.end();) {
    const auto entry = next++;
    const Join kind = join_of(entry->first);
    if (kind == Join::log) {
      joined.arrays.insert(rows.arrays.extract(entry));
    } else if (kind != Join::usual) {
      sample.arrays.insert(*entry);
    }
  }
  if (const std::string times = "impact_log/time"; joined.arrays.contains(times)) {
    for (double& time : reals_at(joined, times)) time += start.time;
  }
  put_group(joined, stage_group(start.number), std::move(rows));
  if (!sample.arrays.contains(sample_times_path)) return joined;

  const bool is_first = std::exchange(last_sample_, sample.value<double>(sample_times_path)) < 0;
  if (is_first) choose_bases(sample);
  if (count_ == 0 || label > last_.value<double>(sample_times_path))
    add_sample(std::move(sample), label, joined);
  return joined;
}

void JoinedRows::choose_bases(const NamedArrays& first) {
  // What the stage's changes did to the energy at once was supplied by them. One of those may be
  // in the stage's own books already: a compression begins by scaling the gas to its bath.
  const double energy = first.value<double>("series/energy");
  const double change = count_ > 0 ? energy - last_.value<double>("series/energy") : 0;
  bases_ = last_;
  bases_.arrays.try_emplace(supplied_path, filler(supplied_path, first.at(supplied_path)));
  reals_at(bases_, supplied_path)[0] += change - first.value<double>(supplied_path);
}

void JoinedRows::add_sample(NamedArrays own, double label, NamedArrays& joined) {
  reals_at(own, sample_times_path)[0] = label;
  for (auto& [path, row] : own.arrays) {
    if (join_of(path) == Join::total && bases_.arrays.contains(path))
      combine_rows(row, bases_.at(path), std::plus{});
  }
  for (auto& [path, last] : last_.arrays) {
    const Join kind = join_of(path);
    const auto row = own.arrays.find(path);
    if (row == own.arrays.end()) {
      own.arrays[path] = kind == Join::total ? last : filler(path, last);
    } else if (kind == Join::peak) {
      combine_rows(row->second, last, [](auto a, auto b) { return std::max(a, b); });
    }
  }
  for (const auto& [path, row] : own.arrays) {
    if (last_.arrays.contains(path)) continue;
    const NamedArrays before{{{path, filler(path, row)}}};
    for (std::int64_t k = 0; k < count_; ++k) append_rows(joined, before);
  }
  last_ = own;
  append_rows(joined, std::move(own));
  ++count_;
}

void JoinedRows::end_stage(const NamedArrays& totals) {
  double& deepest = reals_at(last_, "series/deepest_overlap")[0];
  deepest = std::max(deepest, totals.value<double>("checks/deepest_overlap"));
  last_sample_ = -1;
}

void JoinedRows::save(NamedArrays& saved) const {
  put_group(saved, "run/last_rows/", last_);
  put_group(saved, "run/base_rows/", bases_);
  saved.put_value("run/joined", count_);
  saved.put_value("run/last_sample", last_sample_);
}

void JoinedRows::restore(NamedArrays& saved) {
  last_ = take_group(saved, "run/last_rows/");
  bases_ = take_group(saved, "run/base_rows/");
  count_ = saved.value<std::int64_t>("run/joined");
  last_sample_ = saved.value<double>("run/last_sample");
}

}  // namespace rotorgas
