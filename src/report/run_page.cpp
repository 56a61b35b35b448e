// The data of one run's page.

#include <fmt/core.h>

#include <utility>

#include "model/boundary.hpp"
#include "report/page_json.hpp"

namespace rotorgas {
namespace {

PageJson playback_json(const Physics& physics, const Playback& playback) {
  PageJson species = PageJson::array();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    PageJson sites = PageJson::array();
    for (const auto& [place, radius, mass] : kind.sites()) {
      sites.push_back({{"place", {place.x, place.y, place.z}}, {"radius", radius}});
    }
    species.push_back({{"name", kind.name},
                       {"shown", playback.shown[s]},
                       {"count", kind.count},
                       {"turns", kind.has_axis()},
                       {"capsule", kind.shape->swept && kind.ends() == 2},
                       {"reach", kind.reach()},
                       {"sites", std::move(sites)},
                       {"bonds", kind.shape->bonds}});
  }
  PageJson clips = PageJson::array();
  for (const Clip& clip : playback.clips) {
    PageJson frames = PageJson::array();
    for (const ClipFrame& frame : clip.frames) {
      frames.push_back({{"time", frame.time},
                        {"meanEnergy", frame.mean_energy},
                        {"bodies", frame.bodies},
                        {"counts", frame.counts}});
    }
    clips.push_back({{"name", clip.name}, {"smooth", clip.smooth}, {"frames", std::move(frames)}});
  }
  // The page draws every side of the box, and a periodic one stands still.
  std::array<Wall, face_names.size()> sides;
  for (const Boundary& wall : boundaries(physics)) sides[wall.index] = wall;
  PageJson walls = PageJson::array();
  for (const Wall& wall : sides) {
    walls.push_back({{"amplitude", wall.amplitude},
                     {"frequency", wall.frequency},
                     {"phase", wall.phase},
                     {"moves", wall.moves()}});
  }
  const Vec3 size = physics.box.size;
  return {{"size", {size.x, size.y, physics.box.flat() ? 0 : size.z}},
          {"periodic", physics.box.periodic},
          {"sheared", physics.box.sheared()},
          {"walls", std::move(walls)},
          {"directionBytes", playback.direction_bytes},
          {"species", std::move(species)},
          {"clips", std::move(clips)}};
}

}  // namespace

PageJson run_page(const std::filesystem::path& file) {
  const StoredRun run(file);
  Config config = parse_stored_config(run.config_text());
  const Physics& physics = config.physics;
  const Summary summary = summarize(config, run);
  PageData page("run", file);
  page.fact("bodies", fmt::format("{}", physics.body_count()));
  page.fact("packing fraction", fmt::format("{:.3g}", physics.packing_fraction()));
  page.fact("time", fmt::format("{:g}", summary.time));
  page.fact("averaged from", fmt::format("{:g}", summary.equilibration));
  page.fact("impacts", fmt::format("{}", summary.counts.impacts + summary.counts.wall_impacts));
  page.fact("energy drift", fmt::format("{:.2g}", summary.energy_drift));
  page.fact("deepest overlap, diameters", fmt::format("{:.2g}", summary.deepest_overlap));
  page.json["stateHash"] = summary.state_hash;
  if (!run.finished()) {
    page.json["alert"] = fmt::format("The run is unfinished: it has reached {:g} of {:g}.",
                                     run.time(), summary.planned_time);
  } else if (const auto lines = unmet_targets(summary); !lines.empty()) {
    page.json["alert"] = lines.front();
  }
  page.add_config(config);
  // What is replayed has the length that the run came to.
  if (!std::exchange(config.target, {}).empty()) config.time = run.time();
  for (const auto& entry : summary.notes) page.note(entry.second);
  for (const std::string& path : page.shown_paths(physics, summary.estimates, 1000)) {
    page.json["results"].push_back(result_json(path, summary.estimates.at(path)));
  }
  for (const DistributionFit& fit : summary.fits) {
    if (fit.species >= most_plotted_species) continue;
    page.json["fits"].push_back(
        {{"label", fmt::format("{}: {}", physics.species[fit.species].name,
                               energy_mode_names[static_cast<std::size_t>(fit.mode)])},
         {"distance", fit.distance},
         {"p", fit.p_value},
         {"temperature", estimate_text(fit.temperature)},
         {"warning", estimate_remark(fit.temperature)}});
  }
  constexpr std::size_t most_points = 1200;
  page.json["plots"] = plots_json(config, run, summary.estimates, most_points);
  if (const std::size_t samples = run.shape("series/time").at(0); samples > most_points) {
    page.note(fmt::format("Thinned: series show {} of {} samples. Results use them all.",
                          most_points, samples));
  }
  const auto histograms = energy_histograms(config, run, summary.estimates);
  page.json["histograms"] = histograms_json(physics, histograms);
  const double names = 2000.0 * static_cast<double>(physics.species.size());
  const Playback playback =
      make_playback(config, run, histograms, most_data_bytes - names - size_in_page(page.json));
  page.json["playback"] = playback_json(physics, playback);
  for (const std::string& note : playback.notes) page.note(note);
  return std::move(page.json);
}

}  // namespace rotorgas
