// The data of one run's page.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "arrays/group_arrays.hpp"
#include "model/stages.hpp"
#include "report/page_json.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_run_points = 1200;

// Each adds the results and the plots, and returns what the player needs.

std::vector<PlayedStage> add_measurements(const Config& config, const StoredRun& run,
                                          const Summary& summary, PageData& page) {
  const Physics& physics = config.physics;
  for (const auto& entry : summary.notes) page.note(entry.second);
  page.json["results"] =
      results_json(summary.estimates, page.shown_paths(physics, summary.estimates, 1000));
  page.json["fits"] = fits_json(physics, summary.fits);
  page.json["plots"] = plots_json(make_plots(config, run, summary.estimates, most_run_points));
  auto histograms = energy_histograms(config, run, summary.estimates);
  page.json["histograms"] = histograms_json(physics, histograms);
  return {{0, run.time(), config, std::move(histograms)}};
}

std::vector<PlayedStage> add_stages(const Config& config, const StoredRun& run,
                                    const Summary& summary, PageData& page) {
  const std::vector<StagePart>& parts = summary.stages;
  PageJson stages = page.stage_results(config, parts, summary.targets, 300);
  page.json["plots"] = plots_json(add_stage_plots(parts, run, most_run_points, stages));
  const std::vector<StageStart> starts = stages_of_frames(run);
  std::vector<PlayedStage> played;
  for (const StagePart& part : parts) {
    const std::size_t k = played.size();
    const GroupArrays own(run, stage_group(k));
    // Only a frame has the phases with which the walls went on.
    const auto framed = std::ranges::find(starts, k, &StageStart::number);
    StageStart start = framed != starts.end() ? *framed : StageStart::of(config.stages[k].physics);
    start.number = k;
    played.push_back({part.start, part.time, stage_config(config, start, 1)});
    if (!is_detailed(k, parts.size())) continue;
    played.back().histograms = energy_histograms(part.config, own, part.estimates);
    const TimeSpan span{part.equilibration - part.start, part.time};
    stages[k]["fits"] =
        fits_json(part.config.physics, fit_distributions(part.config, own, part.estimates, span));
  }
  page.json["stages"] = std::move(stages);
  return played;
}

}  // namespace

PageJson run_page(const std::filesystem::path& file) {
  const StoredRun run(file);
  Config config = parse_stored_config(run.config_text());
  const Physics& physics = config.physics;
  const Summary summary = summarize(config, run);
  PageData page("run", file);
  page.fact("bodies", fmt::format("{}", physics.moving_count()));
  const std::string first = fmt::format("{:.3g}", physics.packing_fraction());
  const std::string last = fmt::format("{:.3g}", summary.physics.packing_fraction());
  page.fact("packing fraction", first == last ? last : first + " to " + last);
  for (const auto& [name, value] : gas_facts(physics)) page.fact(name, value);
  page.fact("time", fmt::format("{:g}", summary.time));
  if (summary.stages.empty())
    page.fact("averaged from", fmt::format("{:g}", summary.equilibration));
  page.fact("impacts", fmt::format("{}", summary.counts.impacts + summary.counts.wall_impacts));
  page.fact("energy drift", fmt::format("{:.2g}", summary.energy_drift));
  page.fact("deepest overlap, diameters", fmt::format("{:.2g}", summary.deepest_overlap));
  page.json["stateHash"] = summary.state_hash;
  if (!run.finished()) {
    page.json["alert"] =
        fmt::format("The run is unfinished: it has reached {:g} of {}{:g}.", run.time(),
                    summary.stages.empty() ? "" : "about ", summary.planned_time);
  } else if (const auto lines = unmet_targets(summary); !lines.empty()) {
    page.json["alert"] = lines.front();
  }
  page.add_config(config);
  // What is replayed has the length that the run came to.
  if (!std::exchange(config.target, {}).empty()) config.time = run.time();
  const std::vector<PlayedStage> stages = summary.stages.empty()
                                              ? add_measurements(config, run, summary, page)
                                              : add_stages(config, run, summary, page);
  if (const std::size_t samples = run.shape("series/time").at(0); samples > most_run_points) {
    page.note(fmt::format("Thinned: series show {} of {} samples. Results use them all.",
                          most_run_points, samples));
  }
  const double names = 2000.0 * static_cast<double>(physics.species.size() + stages.size()) +
                       (physics.has_sizes() ? 2.5e5 : 0);
  const Playback playback =
      make_playback(config, run, stages, most_data_bytes - names - size_in_page(page.json));
  page.json["playback"] = playback_json(stages, playback);
  for (const std::string& note : playback.notes) page.note(note);
  return std::move(page.json);
}

}  // namespace rotorgas
