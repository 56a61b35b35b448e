#include "ensemble/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>

#include "ensemble/replica.hpp"
#include "ensemble/replica_blocks.hpp"
#include "migrate/stored_files.hpp"
#include "numerics/digest.hpp"
#include "observe/estimate.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"
#include "observe/warnings.hpp"
#include "storage/disk.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

/// How replicas combine the array at `path`. Only what an observable declares is combined.
Combine combination_for(const std::string& path) {
  const Output* output = find_output(path);
  if (output == nullptr) return Combine::none;
  return output->combine == Combine::mean_if_small ? Combine::mean : output->combine;
}

bool is_combined(const std::string& path, const storage::ArrayFile& file) {
  const Output* output = find_output(path);
  if (output == nullptr || output->combine == Combine::none) return false;
  if (output->combine != Combine::mean_if_small) return true;
  const std::vector<std::size_t> shape = file.shape(path);
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}) <=
         most_combined_counts;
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
  Blocks blocks;
};

Contribution read_contribution(const std::filesystem::path& folder, const SweepPoint& point,
                               std::size_t number, const storage::FileStore& files) {
  try {
    Replica replica(folder, point, number, files);
    Contribution part{number, replica.failure(), std::move(replica.stored)};
    if (!part.file) return part;
    for (const std::string& path : part.file->paths({})) {
      if (is_combined(path, *part.file)) part.arrays.arrays[path] = part.file->read(path);
    }
    part.state_hash = part.file->text("parameters/state_hash");
    const HeldArrays arrays(part.arrays, part.file.get());
    part.energy_drift = energy_drift(arrays);
    part.deepest_overlap = deepest_overlap(arrays);
    part.blocks = migrate::read_blocks(point.config, arrays, part.file->header().format);
    return part;
  } catch (const InputError& error) {
    return {number, error.what()};
  }
}

class PointSums {
 public:
  PointSums(const std::filesystem::path& folder, const SweepPoint& point,
            const storage::FileStore& files)
      : results_{.id = point.id, .parameters = point.parameters, .config = point.config},
        blocks_(folder, point, files) {}

  void add(Contribution& part) {
    if (part.failure) results_.failed[part.number] = *part.failure;
    if (!part.failure && !part.file) results_.missing.push_back(part.number);
    if (!part.file) return;
    if (results_.replicas++ == 0) first_hash_ = part.state_hash;
    identical_ = identical_ && part.state_hash == first_hash_;
    digest_.add(part.number).add(part.state_hash);
    results_.impacts += part.arrays.at("series/impacts").as<std::int64_t>().back();
    results_.wall_impacts += part.arrays.at("series/wall_impacts").as<std::int64_t>().back();
    results_.energy_drift = std::max(results_.energy_drift, part.energy_drift);
    results_.deepest_overlap = std::max(results_.deepest_overlap, part.deepest_overlap);
    blocks_.add(part.number, std::move(part.blocks));
    for (const auto& [path, array] : part.arrays.arrays) add_array(path, array, *part.file);
  }

  PointResults finish(std::size_t planned, const TimeSpan& span) && {
    if (results_.replicas == 0) return std::move(results_);
    results_.state_hash = fmt::format("{:016x}", digest_.value());
    for (auto& [path, sum] : arrays_) {
      if (sum.agrees && bins_agree(path)) finish_array(path, sum);
    }
    const HeldArrays series(results_.arrays);
    Runs runs = blocks_.runs(identical_);
    runs.series = &series;
    Measurement measured = measure(results_.config, runs, span);
    results_.arrays.arrays.merge(measured.curves.arrays);
    results_.estimates = std::move(measured.estimates);
    results_.equilibration = measured.start;
    results_.guarded_share = guarded_share(series);
    add_warnings(planned);
    results_.span = span;
    return std::move(results_);
  }

 private:
  struct ArraySum {
    Array first;  ///< or the sum, for counts
    std::vector<RunningMean> means;
    bool agrees = true;  ///< whether all replicas have it in one shape, and with one set of edges
  };

  void add_warnings(std::size_t planned) {
    const auto count = static_cast<std::int64_t>(results_.replicas);
    warn_of_overlap(results_.deepest_overlap, results_.estimates);
    for (auto& [path, estimate] : results_.estimates) {
      std::vector<Warning>& warnings = estimate.warnings;
      if (results_.replicas < planned) {
        warnings.push_back({std::string(missing_replicas_kind),
                            fmt::format("from only {} of the {} replicas", count, planned)});
      }
      if (identical_ && !estimate.withheld()) {
        warnings.push_back(count == 1 ? one_replica_warning() : same_replicas_warning());
      }
      for (Warning& warning : warnings) warning.replicas = count;
    }
  }

  bool bins_agree(const std::string& path) const {
    const std::string& name = declared_output(path).bins;
    const auto bins = arrays_.find(path.substr(0, path.rfind('/') + 1) + name);
    return bins == arrays_.end() || bins->second.agrees;
  }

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
      errors.push_back(identical_ ? std::numeric_limits<double>::quiet_NaN() : values.error());
    }
    sum.means = {};
    array.values = std::move(means);
    array.description += ". The mean over replicas";
    results_.arrays.arrays[error_path(path)] = {
        std::move(errors), array.shape,
        "The standard error of " + path + ", from the spread between replicas; NaN for only one"};
  }

  PointResults results_;
  Digest digest_;
  std::string first_hash_;
  bool identical_ = true;  ///< whether all replicas are one run
  ReplicaBlocks blocks_;
  std::map<std::string, ArraySum> arrays_;
};

}  // namespace

PointResults average_point(const std::filesystem::path& folder, const SweepPoint& point,
                           std::size_t replicas, const storage::FileStore& files,
                           const TimeSpan& span) {
  PointSums sums(folder, point, files);
  read_in_order(replicas, [&](std::size_t number) {
    return [&sums, part = std::make_shared<Contribution>(
                       read_contribution(folder, point, number, files))] { sums.add(*part); };
  });
  return std::move(sums).finish(replicas, span);
}

}  // namespace rotorgas
