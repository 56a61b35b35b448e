#pragma once

// A page's data as JSON, which the scripts in page/ read.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "report/page_data.hpp"

namespace rotorgas {

using PageJson = nlohmann::ordered_json;

/// What the data may take, which leaves the template room under 20 MB.
inline constexpr double most_data_bytes = 18.5e6;

/// The data as they stand in the page.
std::string data_text(const PageJson& data);
inline double size_in_page(const PageJson& data) {
  return static_cast<double>(data_text(data).size());
}

/// Every series and curve that `stored` holds, each in at most `most_points`. It may be the
/// average of an ensemble's replicas.
PageJson plots_json(const Config& config, const ArraySource& stored, const Estimates& estimates,
                    std::size_t most_points);
PageJson histograms_json(const Physics& physics, const std::vector<EnergyHistogram>& histograms);
/// One row of the table of results.
PageJson result_json(const std::string& path, const Estimate& estimate);

/// Builds a page's data, with a note for whatever it leaves out.
struct PageData {
  PageJson json;

  PageData(const char* kind, const std::filesystem::path& source);

  void fact(const char* name, const std::string& value);
  void note(const std::string& text);
  void add_config(const Config& config);
  /// The paths of the first `most` results, in the order of the table.
  std::vector<std::string> shown_paths(const Physics& physics, const Estimates& estimates,
                                       std::size_t most);
};

PageJson run_page(const std::filesystem::path& file);
/// As data_text() would give it.
std::string ensemble_page(const std::filesystem::path& ensemble);

}  // namespace rotorgas
