#include "ensemble/replica_sums.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "arrays/rows.hpp"
#include "arrays/text_lines.hpp"
#include "model/stages.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/register.hpp"
#include "observe/warnings.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

/// Only what an observable declares is combined.
Combine combination_for(const std::string& path) {
  thread_local std::unordered_map<std::string, Combine> known;
  const auto [entry, is_new] = known.try_emplace(path, Combine::none);
  if (const Output* output = is_new ? find_output(path) : nullptr) entry->second = output->combine;
  return entry->second;
}

bool is_mean(Combine combine) {
  return combine == Combine::mean || combine == Combine::mean_if_small;
}

struct Moment {
  enum : std::size_t { count, mean, squares, size };
};

/// Values that are not finite are no measurements.
std::vector<double> moments_of(const Array& array) {
  const std::vector<double> values = numbers_of(array);
  std::vector<double> moments(Moment::size * values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isfinite(values[k])) continue;
    moments[Moment::size * k + Moment::count] = 1;
    moments[Moment::size * k + Moment::mean] = values[k];
  }
  return moments;
}

/// By Chan's form of Welford's update.
void add_moments(std::vector<double>& moments, const std::vector<double>& later) {
  for (std::size_t k = 0; k < moments.size(); k += Moment::size) {
    const double count = later[k + Moment::count];
    if (count == 0) continue;
    const double step = later[k + Moment::mean] - moments[k + Moment::mean];
    moments[k + Moment::count] += count;
    moments[k + Moment::mean] += step * (count / moments[k + Moment::count]);
    moments[k + Moment::squares] +=
        later[k + Moment::squares] +
        count * step * (later[k + Moment::mean] - moments[k + Moment::mean]);
  }
}

Blocks take_blocks(NamedArrays& saved, const std::string& group) {
  const NamedArrays arrays = take_group(saved, group);
  return arrays.arrays.empty() ? Blocks{} : Blocks::read(HeldArrays(arrays));
}

void put_blocks(NamedArrays& saved, const std::string& group, Blocks blocks) {
  NamedArrays arrays;
  std::move(blocks).put(arrays);
  put_group(saved, group, std::move(arrays));
}

}  // namespace

bool is_combined(const std::string& path, const std::vector<std::size_t>& shape) {
  const Combine combine = combination_for(path);
  if (combine != Combine::mean_if_small) return combine != Combine::none;
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}) <=
         most_combined_counts;
}

ReplicaSums::ReplicaSums(const Config& config, NamedArrays& run, Blocks own, bool stays_alone)
    : count(1),
      impacts(run.at("series/impacts").as<std::int64_t>().back()),
      wall_impacts(run.at("series/wall_impacts").as<std::int64_t>().back()),
      energy_drift(rotorgas::energy_drift(HeldArrays(run))),
      deepest_overlap(rotorgas::deepest_overlap(HeldArrays(run))),
      blocks(std::move(own)) {
  if (!config.stages.empty())
    guarded_impacts = run.at("series/guarded_impacts").as<std::int64_t>().back();
  for (auto next = run.arrays.begin(); next != run.arrays.end();) {
    const auto entry = next++;
    if (!is_combined(entry->first, entry->second.shape)) continue;
    arrays_.arrays.insert(arrays_.arrays.end(), run.arrays.extract(entry));
  }
  if (stays_alone || !config.stages.empty()) return;
  const HeldArrays series(arrays_);
  by_sample = SampleGroups::singly(StoredSeries(config, series)).blocks();
}

ReplicaSums::ReplicaSums(NamedArrays saved)
    : count(saved.value<std::int64_t>("replicas")),
      impacts(saved.value<std::int64_t>("impacts")),
      wall_impacts(saved.value<std::int64_t>("wall_impacts")),
      energy_drift(saved.value<double>("energy_drift")),
      deepest_overlap(saved.value<double>("deepest_overlap")),
      blocks(take_blocks(saved, "whole/")),
      by_sample(take_blocks(saved, "by_sample/")),
      arrays_(take_group(saved, "arrays/")),
      at_odds_(lines_at(saved, "at_odds")) {
  if (saved.arrays.contains("guarded")) guarded_impacts = saved.value<std::int64_t>("guarded");
  for (const auto& [path, array] : take_group(saved, "moments/").arrays) {
    moments_[path] = array.as<double>();
    if (array.as<double>().size() != Moment::size * numbers_of(arrays_.at(path)).size()) {
      throw InputError("the stored sums of " + path + " have the wrong size");
    }
  }
}

NamedArrays ReplicaSums::saved() && {
  NamedArrays saved;
  saved.put_value("replicas", static_cast<std::int64_t>(count));
  saved.put_value("impacts", impacts);
  saved.put_value("wall_impacts", wall_impacts);
  if (guarded_impacts) saved.put_value("guarded", *guarded_impacts);
  saved.put_value("energy_drift", energy_drift);
  saved.put_value("deepest_overlap", deepest_overlap);
  saved.arrays["at_odds"] = {joined_lines(at_odds_)};
  put_blocks(saved, "whole/", std::move(blocks));
  if (by_sample.size() > 0) put_blocks(saved, "by_sample/", std::move(by_sample));
  for (auto& [path, moments] : moments_) {
    std::vector<std::size_t> shape = arrays_.at(path).shape;
    shape.push_back(Moment::size);
    saved.put("moments/" + path, std::move(moments), std::move(shape));
  }
  put_group(saved, "arrays/", std::move(arrays_));
  return saved;
}

void ReplicaSums::add(ReplicaSums later) {
  if (later.count == 0) return;
  if (count == 0) {
    *this = std::move(later);
    return;
  }
  count += later.count;
  impacts += later.impacts;
  wall_impacts += later.wall_impacts;
  if (guarded_impacts) *guarded_impacts += later.guarded_impacts.value_or(0);
  energy_drift = std::max(energy_drift, later.energy_drift);
  deepest_overlap = std::max(deepest_overlap, later.deepest_overlap);
  blocks.add(later.blocks);
  if (by_sample.size() > 0) by_sample.add(later.by_sample);
  for (std::string& path : later.at_odds_) {
    if (std::ranges::count(at_odds_, path) == 0) at_odds_.push_back(std::move(path));
  }
  for (auto& [path, array] : later.arrays_.arrays) {
    const auto moments = later.moments_.find(path);
    add_array(path, std::move(array),
              moments == later.moments_.end() ? std::vector<double>{} : std::move(moments->second));
  }
}

void ReplicaSums::add_array(const std::string& path, Array later, std::vector<double> moments) {
  const auto found = arrays_.arrays.find(path);
  if (found == arrays_.arrays.end()) {
    arrays_.arrays[path] = std::move(later);
    if (!moments.empty()) moments_[path] = std::move(moments);
    return;
  }
  if (std::ranges::count(at_odds_, path) > 0) return;
  Array& own = found->second;
  const Combine combine = combination_for(path);
  if (later.shape != own.shape || (combine == Combine::copy && later.values != own.values)) {
    at_odds_.push_back(path);
  } else if (combine == Combine::sum) {
    auto& total = std::get<std::vector<std::int64_t>>(own.values);
    std::ranges::transform(total, later.as<std::int64_t>(), total.begin(), std::plus{});
  } else if (is_mean(combine)) {
    std::vector<double>& sums = moments_[path];
    if (sums.empty()) sums = moments_of(own);
    add_moments(sums, moments.empty() ? moments_of(later) : std::move(moments));
  }
}

Blocks ReplicaSums::sampled_blocks(const Config& config, const TimeSpan& span) const {
  const HeldArrays held(arrays_);
  const StoredSeries series(config, held, span);
  return count == 1 ? blocks_of_span(series) : blocks_of_span(series, by_sample);
}

bool ReplicaSums::bins_agree(const std::string& path) const {
  const std::string bins = path.substr(0, path.rfind('/') + 1) + declared_output(path).bins;
  return std::ranges::count(at_odds_, bins) == 0;
}

bool ReplicaSums::times_agree(const std::string& path) const {
  const std::string times = std::string(stage_group_of(path)) + sample_times_path;
  return combination_for(path) == Combine::copy || std::ranges::count(at_odds_, times) == 0;
}

NamedArrays ReplicaSums::averages(bool identical) && {
  NamedArrays made;
  for (auto& [path, first] : arrays_.arrays) {
    if (std::ranges::count(at_odds_, path) > 0 || !bins_agree(path) || !times_agree(path)) continue;
    Array& array = made.arrays[path] = std::move(first);
    if (combination_for(path) == Combine::sum) array.description += ". Summed over replicas";
    if (!is_mean(combination_for(path))) continue;
    const std::vector<double> moments =
        moments_.contains(path) ? std::move(moments_.at(path)) : moments_of(array);
    std::vector<double> means;
    std::vector<double> errors;
    for (std::size_t k = 0; k < moments.size(); k += Moment::size) {
      const double n = moments[k + Moment::count];
      means.push_back(n > 0 ? moments[k + Moment::mean] : NAN);
      errors.push_back(n > 1 && !identical ? std::sqrt(moments[k + Moment::squares] / (n * (n - 1)))
                                           : NAN);
    }
    array.values = std::move(means);
    array.description += ". The mean over replicas";
    made.arrays[error_path(path)] = {
        std::move(errors), array.shape,
        "The standard error of " + path + ", from the spread between replicas; NaN for only one"};
  }
  return made;
}

}  // namespace rotorgas
