// Starts from an ensemble's folder: replica k of a point goes on from replica k of an earlier one.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "config/earlier_replicas.hpp"
#include "config/reading.hpp"
#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"
#include "storage/ensemble_paths.hpp"

namespace rotorgas {
namespace {

struct EarlierPoint {
  std::string id;
  std::vector<std::string> settings;  ///< "KEY = VALUE" for each swept key
  bool matches = true;
};

/// Whether a config has this value for a key, or has none. Ranges round theirs to 12 digits.
bool allows_value(const Section& top, const std::string& key, const std::string& toml) {
  const std::vector<std::string> parts = key_parts(key);
  const Node* node = parts.empty() ? nullptr : top.find(parts[0]);
  for (std::size_t k = 1; k < parts.size() && node != nullptr; ++k) node = node->item(parts[k]);
  if (node == nullptr) return true;
  const auto own = node->kind == Node::Kind::number ? node->number : parse_number(node->text);
  const auto earlier = parse_number(toml);
  if (own && earlier) return std::abs(*own - *earlier) <= 1e-11 * std::abs(*own);
  return value_text(*node) == toml;
}

std::vector<EarlierPoint> earlier_points(const std::filesystem::path& folder, const Section& top) {
  const std::filesystem::path file = storage::plan_path(folder);
  if (std::error_code unknown; !std::filesystem::exists(file, unknown)) {
    throw InputError(folder.string() + " is a folder, and no ensemble's: it has no ensemble.json");
  }
  std::vector<EarlierPoint> points;
  try {
    const auto plan = nlohmann::json::parse(read_bytes(file, limits::table_bytes));
    for (const auto& entry : plan.at("points")) {
      EarlierPoint& point = points.emplace_back(EarlierPoint{entry.at("id").get<std::string>()});
      for (const auto& parameter : entry.at("parameters")) {
        const auto key = parameter.at("key").get<std::string>();
        const auto toml = parameter.at("toml").get<std::string>();
        point.settings.push_back(fmt::format("{} = {}", key, toml));
        point.matches = point.matches && allows_value(top, key, toml);
      }
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", file.string(), error.what()));
  }
  return points;
}

}  // namespace

std::string matching_point(const Section& top, const std::filesystem::path& folder,
                           const std::string& id) {
  const std::vector<EarlierPoint> points = earlier_points(folder, top);
  const auto chosen = [&](const EarlierPoint& point) {
    return id.empty() ? point.matches || points.size() == 1 : point.id == id;
  };
  if (const auto count = std::ranges::count_if(points, chosen); count != 1) {
    std::string listing;
    for (std::size_t p = 0; p < std::min<std::size_t>(points.size(), 20); ++p) {
      listing += fmt::format("\n    {}  {}", points[p].id, fmt::join(points[p].settings, ", "));
    }
    throw InputError(fmt::format(
        "{} of the {} points of {} match this config; give their swept keys the values of one, or "
        "its id as initial.from_point:{}",
        count == 0 ? "none" : std::to_string(count), points.size(), folder.string(), listing));
  }
  return std::ranges::find_if(points, chosen)->id;
}

void choose_own_boxes(const Section& top, Config& config) {
  InitialConfig& start = config.initial;
  const Section initial = top.section("initial", {});
  const Section box = top.section("box", {});
  const bool is_open = !initial.has("own_boxes") && !initial.has("from_digest") &&
                       box.has("size") && box.place("size").from_start;
  if (start.from_point.empty() || !(is_open || start.own_boxes)) return;
  try {
    EarlierReplicas earlier(start);
    if (is_open) {
      start.own_boxes = earlier.boxes_differ();
      start.sources["initial.own_boxes"] = KeySource::file;
    }
    for (std::size_t k = 0; k < config.physics.box.dimensions && start.own_boxes; ++k) {
      if (config.physics.box.size[k] == earlier.box().size[k]) continue;
      return initial.error("own_boxes",
                           "keeps the box of each replica, so it cannot go with a box.size or a "
                           "box.packing_fraction");
    }
  } catch (const InputError& error) {
    initial.error("from", error.what());
  }
}

void allow_own_boxes(Config& config) {
  if (!config.initial.own_boxes) return;
  if (config.stages.empty()) {
    config.stages.push_back({config.physics});
    config.initial.sources[lent_stage_key] = KeySource::config;
  }
}

void check_earlier_replicas(const Section& initial, const InitialConfig& start, std::size_t count) {
  try {
    if (start.from_point.empty()) return;
    const std::string note = EarlierReplicas(start).box_note(start.from_replica + count - 1);
    if (!note.empty() && start.from_replica == 0 && !start.own_boxes) initial.warn("from", note);
  } catch (const InputError& error) {
    initial.error("from", error.what());
  }
}

}  // namespace rotorgas
