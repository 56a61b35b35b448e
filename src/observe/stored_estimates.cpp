// Estimates as arrays, and back.

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "arrays/stored_name.hpp"
#include "observe/estimate.hpp"
#include "observe/release_0_1.hpp"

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

/// `text` as one line of a column of a table.
std::string table_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text + '\n';
}

std::istringstream table_lines(const NamedArrays& arrays, const std::string& path) {
  const auto* text = std::get_if<std::string>(&arrays.at(path).values);
  if (text == nullptr) throw InputError("the stored array " + path + " holds no text");
  return std::istringstream(*text);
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
  auto paths = table_lines(arrays, "warnings/result");
  auto kinds = table_lines(arrays, "warnings/kind");
  auto texts = table_lines(arrays, "warnings/text");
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

void put_reasons(const Estimates& estimates, NamedArrays& arrays) {
  std::string paths, reasons;
  std::array<std::vector<double>, withheld_figures.size()> figures;
  for (const auto& [path, estimate] : estimates) {
    if (!estimate.withheld()) continue;
    paths += table_line(path);
    reasons += table_line(estimate.reason);
    for (std::size_t k = 0; k < figures.size(); ++k) {
      figures[k].push_back((estimate.*withheld_figures[k].field).value_or(NAN));
    }
  }
  if (paths.empty()) return;
  arrays.arrays["withheld/result"] = {paths, {}, "Each result without a value, one on each line"};
  arrays.arrays["withheld/reason"] = {reasons, {}, "Why it has none, one on each line"};
  for (std::size_t k = 0; k < figures.size(); ++k) {
    arrays.put(withheld_figures[k].path, figures[k], {}, withheld_figures[k].description);
  }
}

void read_reasons(const NamedArrays& arrays, Estimates& estimates) {
  auto paths = table_lines(arrays, "withheld/result");
  auto reasons = table_lines(arrays, "withheld/reason");
  const std::size_t rows = arrays.at(withheld_figures[0].path).as<double>().size();
  for (std::size_t row = 0; row < rows; ++row) {
    std::string path;
    if (!std::getline(paths, path) || !estimates.contains(path) ||
        !std::getline(reasons, estimates[path].reason)) {
      throw InputError("the stored reasons do not fit the stored results");
    }
    for (const WithheldFigure& figure : withheld_figures) {
      const double value = arrays.get<double>(figure.path, rows)[row];
      if (!std::isnan(value)) estimates[path].*figure.field = value;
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
  if (arrays.arrays.contains("withheld/result")) read_reasons(arrays, estimates);
  std::erase_if(arrays.arrays, [](const auto& entry) {
    return entry.first.starts_with(results_group) || entry.first.starts_with("warnings/") ||
           entry.first.starts_with("withheld/");
  });
  return estimates;
}

}  // namespace rotorgas
