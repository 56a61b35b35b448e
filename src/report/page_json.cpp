#include "report/page_json.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rotorgas {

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

PageData::PageData(const char* kind, const std::filesystem::path& source) {
  const std::filesystem::path whole = std::filesystem::absolute(source).lexically_normal();
  json = {{"kind", kind},
          {"title", (whole.has_filename() ? whole : whole.parent_path()).filename().string()},
          {"version", ROTORGAS_VERSION},
          {"facts", PageJson::array()},
          {"notes", PageJson::array()}};
}

void PageData::fact(const char* name, const std::string& value) {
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
                                               std::size_t most) {
  std::vector<std::string> paths = table_order(estimates);
  std::erase_if(paths, [&](const std::string& path) { return is_idle(physics, path); });
  if (paths.size() > most) {
    paths.resize(most);
    note(fmt::format("Thinned: only the first {} results are here; `rotorgas analyze` has all.",
                     most));
  }
  return paths;
}

}  // namespace rotorgas
