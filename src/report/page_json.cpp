#include "report/page_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/boundary.hpp"
#include "model/container_name.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

PageJson result_json(const std::string& path, const Estimate& estimate) {
  PageJson row{{"label", estimate_label(path)},
               {"text", estimate_text(estimate)},
               {"mean", estimate.mean},
               {"error", estimate.error}};
  if (estimate.theory)
    row.update({{"theory", *estimate.theory}, {"source", estimate.theory_source}});
  if (estimate.lower_bound) row["bound"] = *estimate.lower_bound;
  if (const std::string remark = estimate_remark(estimate); !remark.empty())
    row["warning"] = remark;
  return row;
}

}  // namespace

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

PageJson fits_json(const Physics& physics, const std::vector<DistributionFit>& fits) {
  PageJson rows;
  for (const DistributionFit& fit : fits) {
    if (fit.species >= most_plotted_species) continue;
    rows.push_back({{"label", fmt::format("{}: {}", physics.species[fit.species].name,
                                          energy_mode_names[static_cast<std::size_t>(fit.mode)])},
                    {"distance", fit.distance},
                    {"p", fit.p_value},
                    {"temperature", estimate_text(fit.temperature)},
                    {"warning", estimate_remark(fit.temperature)}});
  }
  return rows;
}

PageJson results_json(const Estimates& estimates, const std::vector<std::string>& paths,
                      const std::vector<TargetResult>& targets) {
  PageJson rows = PageJson::array();
  for (const std::string& path : paths) {
    PageJson row = result_json(path, estimates.at(path));
    const bool targeted = std::ranges::count(targets, path, &TargetResult::path) > 0;
    if (targeted) row["targeted"] = true;
    if (const std::string heading = estimate_heading(path); !heading.empty()) {
      row["heading"] = heading;
    } else if (targeted || find_quantity(path).headline) {
      row["heading"] = estimate_label(path);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Facts gas_facts(const Physics& physics) {
  Facts facts;
  if (physics.box.round()) facts.emplace_back("container", container_name(physics.box));
  if (const std::size_t fixed = physics.body_count() - physics.moving_count(); fixed > 0)
    facts.emplace_back("fixed bodies", std::to_string(fixed));
  std::size_t on_axles = 0;
  for (const Species& kind : physics.species) on_axles += kind.axle ? kind.count : 0;
  if (on_axles > 0) facts.emplace_back("on axles", std::to_string(on_axles));
  if (physics.box.pressure)
    facts.emplace_back("held pressure", fmt::format("{:g}", *physics.box.pressure));
  std::vector<std::string> spreads;
  for (const Species& kind : physics.species) {
    if (!kind.sizes || spreads.size() == most_plotted_species) continue;
    const auto& moments = kind.sizes->moments;
    const double variance = std::max(moments[2] / (moments[1] * moments[1]) - 1, 0.0);
    spreads.push_back(fmt::format("{:.3g}%", 100 * std::sqrt(variance)));
  }
  if (!spreads.empty())
    facts.emplace_back("size spread", fmt::format("{}", fmt::join(spreads, ", ")));
  const auto add_viscoelastic = [&](const char* name, const std::vector<Law>& laws) {
    std::vector<std::string> texts;
    for (const Law& law : laws) {
      if (!law.restitution_speed || law.restitution == 1 || texts.size() == 3) continue;
      const auto text = fmt::format("{:g} at speed {:g}", law.restitution, *law.restitution_speed);
      if (std::ranges::count(texts, text) == 0) texts.push_back(text);
    }
    if (!texts.empty()) facts.emplace_back(name, fmt::format("{}", fmt::join(texts, ", ")));
  };
  std::vector<Law> laws{physics.law};
  for (const PairLaw& pair : physics.pair_laws) laws.push_back(pair.law);
  add_viscoelastic("viscoelastic restitution", laws);
  laws.clear();
  for (const Boundary& wall : boundaries(physics)) laws.push_back(wall.law);
  add_viscoelastic("viscoelastic walls", laws);
  return facts;
}

PageData::PageData(const char* kind, const std::filesystem::path& source) {
  const std::filesystem::path whole = std::filesystem::absolute(source).lexically_normal();
  json = {{"kind", kind},
          {"title", (whole.has_filename() ? whole : whole.parent_path()).filename().string()},
          {"version", ROTORGAS_VERSION},
          {"facts", PageJson::array()},
          {"notes", PageJson::array()}};
}

void PageData::fact(const std::string& name, const std::string& value) {
  json["facts"].push_back(PageJson::array({name, value}));
}

void PageData::note(const std::string& text) {
  PageJson& notes = json["notes"];
  if (std::count(notes.begin(), notes.end(), text) == 0) notes.push_back(text);
}

void PageData::add_config(const Config& config) {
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

std::vector<std::string> PageData::shown_paths(const Physics& physics, const Estimates& estimates,
                                               std::size_t most,
                                               const std::vector<TargetResult>& targets) {
  std::vector<std::string> paths = table_order(estimates);
  std::erase_if(paths, [&](const std::string& path) { return is_idle(physics, path); });
  if (paths.size() > most) {
    paths.resize(most);
    note(fmt::format("Thinned: only the first {} results are here; `rotorgas analyze` has all.",
                     most));
  }
  for (const TargetResult& target : targets) {
    if (estimates.contains(target.path) && std::ranges::count(paths, target.path) == 0)
      paths.push_back(target.path);
  }
  return paths;
}

}  // namespace rotorgas
