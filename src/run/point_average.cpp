#include "run/point_average.hpp"

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include "observe/blocking.hpp"
#include "observe/stored_series.hpp"
#include "run/replica.hpp"
#include "setup/digest.hpp"
#include "storage/disk.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

const std::string results_group = "results/";

/// Groups that tell of single bodies or events, or of the file itself.
constexpr std::array unaveraged_groups{"bodies",     "checkpoint", "checks",   "connectivity",
                                       "impact_log", "parameters", "particles"};

enum class Combine { copy, sum, mean };

Combine combination_for(const std::string& path) {
  if (path.ends_with("/edges") || path == "series/time" || path.ends_with("/lag_time")) {
    return Combine::copy;
  }
  return path.ends_with("/counts") ? Combine::sum : Combine::mean;
}

/// A mean and its spread by Welford's updates. Values that are not finite are no measurements.
struct RunningMean {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  double value() const { return count > 0 ? mean : std::numeric_limits<double>::quiet_NaN(); }
  double error() const {
    return count > 1 ? std::sqrt(squares / (count * (count - 1)))
                     : std::numeric_limits<double>::quiet_NaN();
  }
};

/// What one replica adds to its point.
struct Contribution {
  std::size_t number = 0;
  std::optional<std::string> failure;
  std::unique_ptr<storage::ArrayFile> file;  ///< null unless it is finished
  NamedArrays arrays;
  std::string state_hash;
  double energy_drift = 0;
  double deepest_overlap = 0;
};

Contribution read_contribution(const std::filesystem::path& folder, const SweepPoint& point,
                               std::size_t number, storage::Stencils& stencils) {
  try {
    Replica replica(folder, point, number, stencils);
    Contribution part{number, replica.failure(), std::move(replica.stored)};
    if (!part.file) return part;
    for (const std::string& path : part.file->paths({})) {
      const auto holds = [&](const char* group) { return storage::is_under(path, group); };
      if (path.ends_with("_error") || std::ranges::any_of(unaveraged_groups, holds)) continue;
      part.arrays.arrays[path] = part.file->read(path);
    }
    part.state_hash = part.file->text("parameters/state_hash");
    part.energy_drift = energy_drift(*part.file);
    part.deepest_overlap = deepest_overlap(*part.file);
    return part;
  } catch (const InputError& error) {
    return {number, error.what()};
  }
}

class PointSums {
 public:
  explicit PointSums(const SweepPoint& point)
      : results_{.id = point.id, .parameters = point.parameters, .config = point.config} {}

  void add(const Contribution& part) {
    if (part.failure) results_.failed[part.number] = *part.failure;
    if (!part.failure && !part.file) results_.missing.push_back(part.number);
    if (!part.file) return;
    if (results_.replicas++ == 0) {
      lone_estimates_ = estimate_averages(results_.config, *part.file);
    }
    digest_.add(part.number).add(part.state_hash);
    results_.impacts += part.arrays.at("series/impacts").as<std::int64_t>().back();
    results_.wall_impacts += part.arrays.at("series/wall_impacts").as<std::int64_t>().back();
    results_.energy_drift = std::max(results_.energy_drift, part.energy_drift);
    results_.deepest_overlap = std::max(results_.deepest_overlap, part.deepest_overlap);
    for (const auto& [path, array] : part.arrays.arrays) {
      if (path.starts_with(results_group)) {
        estimates_[path.substr(results_group.size())].add(array.as<double>().at(0));
      } else {
        add_array(path, array, *part.file);
      }
    }
  }

  PointResults finish(std::size_t planned) && {
    if (results_.replicas == 0) return std::move(results_);
    results_.state_hash = fmt::format("{:016x}", digest_.value());
    for (auto& [path, sum] : arrays_) {
      const auto edges = arrays_.find(path.substr(0, path.rfind('/')) + "/edges");
      if (sum.agrees && (edges == arrays_.end() || edges->second.agrees)) finish_array(path, sum);
    }
    // A drift too small to see in any one replica shows in their mean.
    const Estimates of_means = estimate_averages(results_.config, HeldArrays(results_.arrays));
    for (const auto& [path, values] : estimates_) {
      if (values.count == 0) continue;
      Estimate estimate{values.value(), values.error()};
      if (values.count == 1) {
        estimate.error = lone_estimates_.contains(path) ? lone_estimates_.at(path).error
                                                        : std::abs(estimate.mean);
        estimate.warning = "one replica gives no spread, so this is its own error";
      } else if (of_means.contains(path) && of_means.at(path).warning == drift_warning) {
        estimate.warning = drift_warning;
      }
      if (values.count < static_cast<double>(planned)) {
        estimate.warning = fmt::format("from only {} of the {} replicas{}{}", values.count, planned,
                                       estimate.warning.empty() ? "" : "; ", estimate.warning);
      }
      results_.estimates[path] = estimate;
    }
    return std::move(results_);
  }

 private:
  struct ArraySum {
    Array first;  ///< or the sum, for counts
    std::vector<RunningMean> means;
    bool agrees = true;  ///< whether all replicas have it in one shape, and with one set of edges
  };

  void add_array(const std::string& path, const Array& array, const storage::ArrayFile& file) {
    const Combine combine = combination_for(path);
    const auto [place, is_new] = arrays_.try_emplace(path);
    ArraySum& sum = place->second;
    if (is_new) sum.first = {array.values, array.shape, file.description(path)};
    sum.agrees = sum.agrees && array.shape == sum.first.shape &&
                 (combine != Combine::copy || array.values == sum.first.values);
    if (!sum.agrees) return;
    if (combine == Combine::sum && !is_new) {
      auto& total = std::get<std::vector<std::int64_t>>(sum.first.values);
      std::ranges::transform(total, array.as<std::int64_t>(), total.begin(), std::plus{});
    } else if (combine == Combine::mean) {
      const std::vector<double> values = numbers_of(array);
      sum.means.resize(values.size());
      for (std::size_t k = 0; k < values.size(); ++k) sum.means[k].add(values[k]);
    }
  }

  void finish_array(const std::string& path, ArraySum& sum) {
    Array& array = results_.arrays.arrays[path] = std::move(sum.first);
    if (combination_for(path) == Combine::sum) array.description += ". Summed over replicas";
    if (combination_for(path) != Combine::mean) return;
    std::vector<double> means;
    std::vector<double> errors;
    for (const RunningMean& values : sum.means) {
      means.push_back(values.value());
      errors.push_back(values.error());
    }
    array.values = std::move(means);
    array.description += ". The mean over replicas";
    results_.arrays.arrays[path + "_error"] = {
        std::move(errors), array.shape,
        "The standard error of " + path + ", from the spread between replicas; NaN for only one"};
  }

  PointResults results_;
  Digest digest_;
  Estimates lone_estimates_;
  std::map<std::string, RunningMean> estimates_;
  std::map<std::string, ArraySum> arrays_;
};

}  // namespace

PointResults average_point(const std::filesystem::path& folder, const SweepPoint& point,
                           std::size_t replicas, storage::Stencils& stencils) {
  using Part = std::shared_ptr<Contribution>;
  PointSums sums(point);
  std::size_t next = 0;
  const auto deal = [&](tbb::flow_control& flow) {
    if (next == replicas) flow.stop();
    return next++;
  };
  const auto read = [&](std::size_t number) {
    return std::make_shared<Contribution>(read_contribution(folder, point, number, stencils));
  };
  const auto add = [&](const Part& part) { sums.add(*part); };
  tbb::parallel_pipeline(
      std::min(2 * tbb::this_task_arena::max_concurrency(), 32),
      tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<std::size_t, Part>(tbb::filter_mode::parallel, read) &
          tbb::make_filter<Part, void>(tbb::filter_mode::serial_in_order, add));
  return std::move(sums).finish(replicas);
}

}  // namespace rotorgas
