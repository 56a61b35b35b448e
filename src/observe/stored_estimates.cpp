// Estimates from a run's arrays, and estimates as arrays.

#include <algorithm>
#include <sstream>
#include <utility>

#include "model/forwarded_arrays.hpp"
#include "model/stored_name.hpp"
#include "observe/estimate.hpp"
#include "observe/register.hpp"
#include "observe/release_0_1.hpp"
#include "observe/stored_series.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// A file was written before one of its observables had this array.
struct AbsentArray : std::exception {};

/// Tells an array that a file is too old for from one that it has lost.
class DatedArrays final : public ForwardedArrays {
 public:
  explicit DatedArrays(const ArraySource& stored) : stored_(stored) {}

  bool contains(const std::string& path) const override { return stored_.contains(path); }

 private:
  const ArraySource& holding(const std::string& path) const override {
    if (stored_.contains(path) || path == sample_times_path) return stored_;
    declared_output(path);  // or a mistyped path would only give no estimate
    if (!release_0_1::has_output(path)) throw AbsentArray();
    return stored_;
  }

  const ArraySource& stored_;
};

/// `text` as one line of a column of the table of warnings.
std::string table_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text + '\n';
}

void put_warnings(const Estimates& estimates, NamedArrays& arrays) {
  std::string paths, kinds, texts;
  std::vector<std::int64_t> biases, replicas;
  for (const auto& [path, estimate] : estimates) {
    for (const Warning& warning : estimate.warnings) {
      paths += table_line(path);
      kinds += table_line(warning.kind);
      texts += table_line(warning.text);
      biases.push_back(warning.bias ? 1 : 0);
      replicas.push_back(warning.replicas);
    }
  }
  if (paths.empty()) return;
  arrays.arrays["warnings/result"] = {paths, {}, "The result of each warning, one on each line"};
  arrays.arrays["warnings/kind"] = {kinds, {}, "The kind of each warning, one on each line"};
  arrays.arrays["warnings/text"] = {texts, {}, "The text of each warning, one on each line"};
  arrays.put("warnings/bias", biases, {}, "1 if the mean may be off, 0 if only its error");
  arrays.put("warnings/replicas", replicas, {}, "How many replicas it speaks of; 0 in a run");
}

void read_warnings(const NamedArrays& arrays, Estimates& estimates) {
  const auto lines = [&](const std::string& path) {
    const auto* text = std::get_if<std::string>(&arrays.at(path).values);
    if (text == nullptr) throw InputError("the stored array " + path + " holds no text");
    return std::istringstream(*text);
  };
  auto paths = lines("warnings/result");
  auto kinds = lines("warnings/kind");
  auto texts = lines("warnings/text");
  const auto& biases = arrays.at("warnings/bias").as<std::int64_t>();
  const auto& replicas = arrays.get<std::int64_t>("warnings/replicas", biases.size());
  for (std::size_t row = 0; row < biases.size(); ++row) {
    std::string path;
    Warning warning{.bias = biases[row] != 0, .replicas = replicas[row]};
    if (!std::getline(paths, path) || !std::getline(kinds, warning.kind) ||
        !std::getline(texts, warning.text) || !estimates.contains(path)) {
      throw InputError("the stored warnings do not fit the stored results");
    }
    estimates[path].warnings.push_back(std::move(warning));
  }
}

}  // namespace

std::string species_path(const Species& species, std::string_view quantity) {
  return "species/" + stored_name(species.name) + "/" + std::string(quantity);
}

Estimates estimate_averages(const Config& config, const ArraySource& stored, const TimeSpan& span) {
  const DatedArrays dated(stored);
  const StoredSeries series(config, dated, span);
  Estimates estimates;
  for (const ObservableKind& kind : observable_kinds()) {
    if (!kind.is_on(config.observe)) continue;
    for (const auto estimator : kind.estimators) {
      try {
        Estimates added;
        const std::size_t uses = series.uses_of_stored();
        estimator(series, added);
        // What a run has summed cannot be cut to another span, so none of it is.
        if (span.given() && series.uses_of_stored() != uses) {
          added.clear();
          estimator(StoredSeries(config, dated), added);
          for (auto& entry : added) entry.second.warnings.push_back(fixed_span_warning());
        }
        for (auto& [path, estimate] : added) estimates[path] = std::move(estimate);
      } catch (const AbsentArray&) {
        continue;
      }
    }
  }
  warn_of_overlap(stored, estimates);
  warn_of_flow(config.physics, estimates);
  return estimates;
}

NamedArrays result_arrays(const Estimates& estimates) {
  NamedArrays results;
  for (const auto& [path, estimate] : estimates) {
    std::string description = "The mean of " + path + ", and its standard error";
    if (!estimate.warnings.empty()) description += ". Warning: " + estimate.warning();
    results.put(std::string(results_group) + path, std::vector{estimate.mean, estimate.error}, {},
                description);
  }
  put_warnings(estimates, results);
  return results;
}

Estimates take_estimates(NamedArrays& arrays) {
  const bool has_table = arrays.arrays.contains("warnings/result");
  Estimates estimates;
  for (const auto& [whole_path, array] : arrays.arrays) {
    if (!whole_path.starts_with(results_group)) continue;
    const std::string path = whole_path.substr(results_group.size());
    const auto& values = arrays.get<double>(whole_path, 2);
    Estimate& estimate = estimates[path] = {values[0], values[1]};
    if (!has_table) estimate.warnings = release_0_1::warnings_in(array.description, path);
  }
  if (has_table) read_warnings(arrays, estimates);
  std::erase_if(arrays.arrays, [](const auto& entry) {
    return entry.first.starts_with(results_group) || entry.first.starts_with("warnings/");
  });
  return estimates;
}

}  // namespace rotorgas
