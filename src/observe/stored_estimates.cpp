// Estimates as arrays, and back.

#include <algorithm>
#include <array>
#include <cmath>

#include "arrays/stored_name.hpp"
#include "arrays/text_lines.hpp"
#include "observe/estimate.hpp"

namespace rotorgas {
namespace {

/// The figures that may go with a withheld estimate.
struct WithheldFigure {
  const char* path;
  std::optional<double> Estimate::*field;
  const char* description;
};

constexpr std::array<WithheldFigure, 3> withheld_figures{
    {{"withheld/needed_time", &Estimate::needed_time, "About the run.time that gives it; or NaN"},
     {"withheld/lower_bound", &Estimate::lower_bound, "What it is at least; or NaN"},
     {"withheld/last", &Estimate::last, "Its value at the end of the run; or NaN"}}};

void put_lines(NamedArrays& arrays, const char* path, const std::vector<std::string>& lines,
               const std::string& meaning) {
  arrays.arrays[path] = {joined_lines(lines), {}, meaning + ", one on each line"};
}

void put_warnings(const Estimates& estimates, NamedArrays& arrays) {
  std::vector<std::string> paths, kinds, texts;
  std::vector<std::int64_t> biases, replicas;
  for (const auto& [path, estimate] : estimates) {
    for (const Warning& warning : estimate.warnings) {
      paths.push_back(path);
      kinds.push_back(warning.kind);
      texts.push_back(warning.text);
      biases.push_back(warning.bias ? 1 : 0);
      replicas.push_back(warning.replicas);
    }
  }
  if (paths.empty()) return;
  put_lines(arrays, "warnings/result", paths, "The result of each warning");
  put_lines(arrays, "warnings/kind", kinds, "The kind of each warning");
  put_lines(arrays, "warnings/text", texts, "The text of each warning");
  arrays.put("warnings/bias", biases, {}, "1 if the mean may be off, 0 if only its error");
  arrays.put("warnings/replicas", replicas, {}, "How many replicas it speaks of; 0 in a run");
}

void read_warnings(const NamedArrays& arrays, Estimates& estimates) {
  const auto paths = lines_at(arrays, "warnings/result");
  const auto kinds = lines_at(arrays, "warnings/kind");
  const auto texts = lines_at(arrays, "warnings/text");
  const auto& biases = arrays.at("warnings/bias").as<std::int64_t>();
  const auto& replicas = arrays.get<std::int64_t>("warnings/replicas", biases.size());
  for (std::size_t row = 0; row < biases.size(); ++row) {
    if (row >= std::min({paths.size(), kinds.size(), texts.size()}) ||
        !estimates.contains(paths[row])) {
      throw InputError("the stored warnings do not fit the stored results");
    }
    estimates[paths[row]].warnings.push_back(
        {kinds[row], texts[row], biases[row] != 0, replicas[row]});
  }
}

void put_reasons(const Estimates& estimates, NamedArrays& arrays) {
  std::vector<std::string> paths, reasons;
  std::array<std::vector<double>, withheld_figures.size()> figures;
  for (const auto& [path, estimate] : estimates) {
    if (!estimate.withheld()) continue;
    paths.push_back(path);
    reasons.push_back(estimate.reason);
    for (std::size_t k = 0; k < figures.size(); ++k) {
      figures[k].push_back((estimate.*withheld_figures[k].field).value_or(NAN));
    }
  }
  if (paths.empty()) return;
  put_lines(arrays, "withheld/result", paths, "Each result without a value");
  put_lines(arrays, "withheld/reason", reasons, "Why it has none");
  for (std::size_t k = 0; k < figures.size(); ++k) {
    arrays.put(withheld_figures[k].path, figures[k], {}, withheld_figures[k].description);
  }
}

void read_reasons(const NamedArrays& arrays, Estimates& estimates) {
  const auto paths = lines_at(arrays, "withheld/result");
  const auto reasons = lines_at(arrays, "withheld/reason");
  const std::size_t rows = arrays.at(withheld_figures[0].path).as<double>().size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (row >= std::min(paths.size(), reasons.size()) || !estimates.contains(paths[row])) {
      throw InputError("the stored reasons do not fit the stored results");
    }
    Estimate& estimate = estimates[paths[row]];
    estimate.reason = reasons[row];
    for (const WithheldFigure& figure : withheld_figures) {
      const double value = arrays.get<double>(figure.path, rows)[row];
      if (!std::isnan(value)) estimate.*figure.field = value;
    }
  }
}

}  // namespace

std::string species_path(const Species& species, std::string_view quantity) {
  return "species/" + stored_name(species.name) + "/" + std::string(quantity);
}

NamedArrays result_arrays(const Estimates& estimates) {
  NamedArrays results;
  for (const auto& [path, estimate] : estimates) {
    std::string description = "The mean of " + path + ", and its standard error";
    if (estimate.withheld()) description += ". Withheld: " + estimate.reason;
    if (!estimate.warnings.empty()) description += ". Warning: " + estimate.warning();
    results.put(std::string(results_group) + path, std::vector{estimate.mean, estimate.error}, {},
                description);
  }
  put_warnings(estimates, results);
  put_reasons(estimates, results);
  return results;
}

bool is_estimate_array(const std::string& path) {
  return path.starts_with(results_group) || path.starts_with("warnings/") ||
         path.starts_with("withheld/");
}

Estimates take_estimates(NamedArrays& arrays) {
  Estimates estimates;
  for (const auto& [path, array] : arrays.arrays) {
    if (!path.starts_with(results_group)) continue;
    const auto& values = arrays.get<double>(path, 2);
    estimates[path.substr(results_group.size())] = {values[0], values[1]};
  }
  if (arrays.arrays.contains("warnings/result")) read_warnings(arrays, estimates);
  if (arrays.arrays.contains("withheld/result")) read_reasons(arrays, estimates);
  std::erase_if(arrays.arrays, [](const auto& entry) { return is_estimate_array(entry.first); });
  return estimates;
}

}  // namespace rotorgas
