#pragma once

// A page's data as JSON, which the scripts in page/ read.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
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

PageJson plots_json(const std::vector<Plot>& plots);
PageJson histograms_json(const Physics& physics, const std::vector<EnergyHistogram>& histograms);
PageJson playback_json(const std::vector<PlayedStage>& stages, const Playback& playback);
PageJson fits_json(const Physics& physics, const std::vector<DistributionFit>& fits);
/// The rows of a table of results. Those that belong in a table of points or stages have a heading.
PageJson results_json(const Estimates& estimates, const std::vector<std::string>& paths,
                      const std::vector<TargetResult>& targets = {});

using Facts = std::vector<std::pair<std::string, std::string>>;
/// The names and values of a gas's container, held bodies, pressure, spreads of sizes and
/// viscoelastic laws, if it has any.
Facts gas_facts(const Physics& physics);

/// Builds a page's data, with a note for whatever it leaves out.
struct PageData {
  PageJson json;

  PageData(const char* kind, const std::filesystem::path& source);

  void fact(const std::string& name, const std::string& value);
  void note(const std::string& text);
  void add_config(const Config& config);
  /// The paths of the first `most` results, in the order of the table, and of any targets.
  std::vector<std::string> shown_paths(const Physics& physics, const Estimates& estimates,
                                       std::size_t most,
                                       const std::vector<TargetResult>& targets = {});
  /// Each stage as page/stages.js describes it, with at most `most` results and no plots.
  PageJson stage_results(const Config& config, const std::vector<StagePart>& parts,
                         const std::vector<TargetResult>& targets, std::size_t most);
};

/// Whether a stage, of so many, has its plots and all its results on the page.
bool is_detailed(std::size_t number, std::size_t stages);
/// Adds their plots and histograms to the `stages` that stage_results() gave. Returns the plots
/// over the whole run.
std::vector<Plot> add_stage_plots(const std::vector<StagePart>& parts, const ArraySource& stored,
                                  std::size_t most_points, PageJson& stages);

PageJson run_page(const std::filesystem::path& file);
/// As data_text() would give it.
std::string ensemble_page(const std::filesystem::path& ensemble);

}  // namespace rotorgas
