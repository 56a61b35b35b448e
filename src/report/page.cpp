#include "rotorgas/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "ensemble/stages.hpp"
#include "model/cluster.hpp"
#include "observe/register.hpp"
#include "report/page_data.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "storage/derived_file.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {

/// page/page.html with its styles and scripts, which the build makes into a source file.
std::string_view page_template();

namespace {

using PageJson = nlohmann::ordered_json;

/// What the data may take, which leaves the template room under 20 MB.
constexpr double most_data_bytes = 18.5e6;

std::string data_text(const PageJson& data) {
  // Without a "<", no name can end the script element that holds the data.
  std::string text;
  for (const char letter : data.dump(-1, ' ', false, PageJson::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

double size_in_page(const PageJson& data) { return static_cast<double>(data_text(data).size()); }

std::string filled_page(const PageJson& data) {
  constexpr std::string_view slot = "{{data}}";
  std::string page(page_template());
  return page.replace(page.find(slot), slot.size(), data_text(data));
}

PageJson plots_json(const std::vector<Plot>& plots) {
  PageJson list = PageJson::array();
  for (const Plot& plot : plots) {
    PageJson curves = PageJson::array();
    for (const PlotCurve& curve : plot.curves) {
      curves.push_back({{"label", curve.label},
                        {"x", curve.x},
                        {"y", curve.y},
                        {"error", curve.error},
                        {"colour", curve.colour},
                        {"style", curve.style}});
    }
    list.push_back({{"title", plot.title},
                    {"xLabel", plot.x_label},
                    {"yLabel", plot.y_label},
                    {"logX", plot.log_x},
                    {"logY", plot.log_y},
                    {"curves", std::move(curves)}});
  }
  return list;
}

PageJson histograms_json(const Physics& physics, const std::vector<EnergyHistogram>& histograms) {
  PageJson list = PageJson::array();
  for (const EnergyHistogram& histogram : histograms) {
    list.push_back({{"species", histogram.species},
                    {"name", physics.species[histogram.species].name},
                    {"mode", energy_mode_names[static_cast<std::size_t>(histogram.mode)]},
                    {"edges", histogram.edges},
                    {"pooled", histogram.pooled},
                    {"theory", histogram.theory}});
  }
  return list;
}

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
                       {"capsule", kind.shape == Shape::capsule && kind.ends() == 2},
                       {"reach", kind.reach()},
                       {"sites", std::move(sites)},
                       {"bonds", bonds_of(kind)}});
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
  PageJson walls = PageJson::array();
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    const Wall wall = physics.has_wall(face) ? physics.walls[face] : Wall{};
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

/// Builds a page's data, with a note for whatever it leaves out.
struct PageData {
  PageJson json;

  PageData(const char* kind, const std::filesystem::path& source) {
    const std::filesystem::path whole = std::filesystem::absolute(source).lexically_normal();
    json = {{"kind", kind},
            {"title", (whole.has_filename() ? whole : whole.parent_path()).filename().string()},
            {"version", ROTORGAS_VERSION},
            {"facts", PageJson::array()},
            {"notes", PageJson::array()}};
  }

  void fact(const char* name, const std::string& value) {
    json["facts"].push_back(PageJson::array({name, value}));
  }
  void note(const std::string& text) {
    PageJson& notes = json["notes"];
    if (std::count(notes.begin(), notes.end(), text) == 0) notes.push_back(text);
  }

  void add_config(const Config& config) {
    std::string text = resolved_text(config);
    if (constexpr std::size_t most = 100'000; text.size() > most) {
      text.resize(text.rfind('\n', most));
      note("Thinned: the config is cut short.");
    }
    json["config"] = text;
    if (config.physics.species.size() > most_plotted_species) {
      note(fmt::format("Thinned: plots show the first {} species.", most_plotted_species));
    }
  }

  PageJson results(const Physics& physics, const Estimates& estimates, std::size_t most) {
    PageJson rows = PageJson::array();
    for (const std::string& path : table_order(estimates)) {
      if (is_idle(physics, path)) continue;
      if (rows.size() == most) {
        note(fmt::format("Thinned: only the first {} results are here; `rotorgas analyze` has all.",
                         most));
        break;
      }
      const Estimate& estimate = estimates.at(path);
      PageJson row{{"label", estimate_label(physics, path)},
                   {"text", estimate_text(estimate)},
                   {"mean", estimate.mean},
                   {"error", estimate.error}};
      if (estimate.theory)
        row.update({{"theory", *estimate.theory}, {"source", estimate.theory_source}});
      if (const std::string remark = estimate_remark(estimate); !remark.empty())
        row["warning"] = remark;
      rows.push_back(std::move(row));
    }
    return rows;
  }
};

PageJson parameters_json(const std::vector<Parameter>& parameters) {
  PageJson values = PageJson::array();
  for (const Parameter& parameter : parameters) {
    std::visit([&](const auto& value) { values.push_back(value); }, parameter.value);
  }
  return values;
}

std::string run_page(const std::filesystem::path& file) {
  const StoredRun run(file);
  Config config = parse_stored_config(run.config_text());
  const Physics& physics = config.physics;
  const Summary summary = summarize(config, run, run.state_hash());
  PageData page("run", file);
  page.fact("bodies", fmt::format("{}", physics.body_count()));
  page.fact("packing fraction", fmt::format("{:.3g}", physics.packing_fraction()));
  page.fact("time", fmt::format("{:g}", summary.time));
  page.fact("averaged from", fmt::format("{:g}", summary.equilibration));
  page.fact("impacts", fmt::format("{}", summary.counts.impacts + summary.counts.wall_impacts));
  page.fact("energy drift", fmt::format("{:.1e}", summary.energy_drift));
  page.fact("deepest overlap, diameters", fmt::format("{:.1e}", summary.deepest_overlap));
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
  page.json["results"] = page.results(physics, summary.estimates, 1000);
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
  page.json["plots"] = plots_json(measured_plots(config, run, summary.estimates, most_points));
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
  return filled_page(page.json);
}

std::string ensemble_page(const std::filesystem::path& ensemble) {
  PageData page("ensemble", ensemble);
  std::vector<PageJson> points;
  double curve_bytes = 0;
  double result_bytes = 0;
  std::size_t count = 0;
  std::size_t stride = 1;
  PointResults total;
  std::size_t missing = 0;
  std::size_t failed = 0;
  std::size_t short_points = 0;
  for_each_point(ensemble, [&](PointResults point) {
    if (count == 0) {
      page.add_config(point.config);
      page.json["keys"] = PageJson::array();
      for (const Parameter& parameter : point.parameters)
        page.json["keys"].push_back(parameter.key);
    }
    total.replicas += point.replicas;
    total.impacts += point.impacts + point.wall_impacts;
    total.energy_drift = std::max(total.energy_drift, point.energy_drift);
    missing += point.missing.size();
    failed += point.failed.size();
    if (const auto lines = unmet_targets(point); !lines.empty() && ++short_points <= 10) {
      for (const std::string& line : lines) page.note(line);
    }
    if (count++ % stride != 0) return;

    const Physics& physics = point.config.physics;
    if (point.replicas > 0) {
      add_theory(point.config, point.estimates);
      for (const auto& note : observable_notes(point.config, point.estimates))
        page.note(note.second);
    }
    PageJson entry{{"values", parameters_json(point.parameters)},
                   {"replicas", point.replicas},
                   {"missing", point.missing.size()},
                   {"failed", point.failed.size()},
                   {"results", page.results(physics, point.estimates, 60)}};
    result_bytes += size_in_page(entry);
    if (point.replicas > 0 && curve_bytes < 0.45 * most_data_bytes) {
      constexpr std::size_t most_points = 400;
      const HeldArrays held(point.arrays);
      entry["plots"] = plots_json(measured_plots(point.config, held, point.estimates, most_points));
      entry["histograms"] =
          histograms_json(physics, energy_histograms(point.config, held, point.estimates));
      curve_bytes += size_in_page(entry);
      if (held.shape("series/time").at(0) > most_points)
        page.note(fmt::format("Thinned: series show {} of their samples.", most_points));
    } else if (point.replicas > 0) {
      page.note("Thinned: only the first points have their series here; ensemble.h5 has all.");
    }
    points.push_back(std::move(entry));
    if (result_bytes < 0.3 * most_data_bytes) return;
    for (std::size_t k = 1; 2 * k < points.size(); ++k) points[k] = std::move(points[2 * k]);
    points.resize((points.size() + 1) / 2);
    result_bytes /= 2;
    stride *= 2;
  });
  if (total.replicas == 0) throw InputError(ensemble.string() + " has no finished run yet");
  page.fact("points", fmt::format("{}", count));
  page.fact("finished runs", fmt::format("{}", total.replicas));
  page.fact("impacts", fmt::format("{}", total.impacts));
  page.fact("worst energy drift", fmt::format("{:.1e}", total.energy_drift));
  if (missing + failed > 0) {
    page.json["alert"] = fmt::format(
        "The averages leave out {} missing and {} failed runs; `rotorgas analyze` names them.",
        missing, failed);
  } else if (short_points > 0) {
    page.json["alert"] =
        fmt::format("The target is not met at {} of {} points.", short_points, count);
  }
  if (stride > 1)
    page.note(fmt::format("Thinned: the page shows {} of {} points.", points.size(), count));
  page.json["points"] = std::move(points);
  return filled_page(page.json);
}

}  // namespace

std::string page_html(const std::filesystem::path& source) {
  return sealed(is_ensemble(source) ? ensemble_page(source) : run_page(source));
}

WrittenPage write_page(const std::filesystem::path& source, const std::filesystem::path& file,
                       bool replace) {
  const std::filesystem::path named = source.has_filename() ? source : source.parent_path();
  const std::filesystem::path target =
      file.empty() ? std::filesystem::path(named).replace_extension(".html") : file;
  std::error_code unknown;
  if (std::filesystem::equivalent(named, target, unknown)) {
    throw InputError(target.string() + " is the run itself; give the page another name");
  }
  const std::string page = page_html(named);
  DerivedFile output(target, replace);
  output.write(page);
  output.finish();
  return {target, page.size()};
}

}  // namespace rotorgas
