// The config of a run that no longer needs the file that it started from.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/limits.hpp"
#include "config/reading.hpp"
#include "input/text.hpp"
#include "rotorgas/run/run.hpp"
#include "run/resume.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

/// Gives `root` the keys that the start's file decided, as the `stored` config has them.
void recall_start(Node& root, const Node& stored, Diagnostics& diagnostics) {
  const auto at = [](const Node& top, const std::vector<std::string>& parts) {
    const Node* node = &top;
    for (const std::string& part : parts) node = node != nullptr ? node->find(part) : nullptr;
    return node;
  };
  const auto recall = [&](const std::vector<std::string>& parts) {
    const Node* const value = at(stored, parts);
    if (value != nullptr && at(root, parts) == nullptr)
      assign(root, parts, *value, {}, diagnostics);
  };
  inherit_keys(root, stored);
  for (const Node& key : stored.find("initial")->children) recall({"initial", key.key});
  recall({"stream"});
  recall({"run", "mean_free_time"});
  if (at(root, {"run", "target"}) != nullptr) recall({"run", "max_time"});
  recall({"output", "snapshot_interval"});
  recall({"output", "sample_interval"});
}

/// A key that the start's file now gives another value than the run has.
std::optional<Difference> other_inherited_value(const Config& stored, const Config& config) {
  if (!std::ranges::equal(stored.physics.species, config.physics.species, {}, &Species::name,
                          &Species::name)) {
    return std::nullopt;
  }
  for (const Difference& difference : differences(stored, config)) {
    const auto source = source_of(config, difference.key.substr(0, difference.key.find(" (or ")));
    if (source && source != KeySource::config && !difference.key.ends_with(".count"))
      return difference;
  }
  return std::nullopt;
}

}  // namespace

Config parse_config_to_resume(std::string_view text, const std::filesystem::path& origin,
                              const std::vector<std::string>& overrides,
                              const std::filesystem::path& output) {
  Diagnostics diagnostics(origin.string());
  Node root = read_document(text, overrides, diagnostics);
  const Node* const initial = root.find("initial");
  const auto earlier = initial != nullptr && initial->find("from") != nullptr
                           ? open_checkpoint(storage::final_target(output), {})
                           : nullptr;
  if (!earlier) return parse_config(text, origin, overrides);
  const std::string stored_text = earlier->text("parameters/config");
  const Config stored = parse_stored_config(stored_text);
  const InitialConfig& begun = stored.initial;
  const std::filesystem::path named = initial->find("from")->text;
  const auto leaf = [](const std::filesystem::path& file) {
    return (file / "").lexically_normal().parent_path().filename();
  };
  if (!begun.from || leaf(*begun.from) != leaf(named)) return parse_config(text, origin, overrides);

  std::string remark = fmt::format(
      "{} has changed or gone since {} started from it; that run carries on from its own "
      "checkpoint",
      begun.from->string(), output.string());
  try {
    Config config = parse_config(text, origin, overrides);
    const auto other = other_inherited_value(stored, config);
    const bool same_bodies = config.initial.from_digest == begun.from_digest;
    if (same_bodies ? !other : config.initial.from != begun.from) return config;
    if (other) {
      remark = fmt::format("{} keeps the {} of {} that it began with, though {} gives {}",
                           output.string(), other->key, other->first, begun.from->string(),
                           other->second);
    }
  } catch (const InputError&) {
    // Any fault but the file's comes up again below.
  }
  recall_start(root, parse_document(stored_text, diagnostics), diagnostics);
  Config config = read_config(std::move(root), origin.parent_path(), Use::stored, diagnostics);
  config.initial.from = begun.from;
  config.warnings.push_back(remark);
  return config;
}

Config load_config_to_resume(const std::filesystem::path& file,
                             const std::vector<std::string>& overrides,
                             const std::filesystem::path& output) {
  return parse_config_to_resume(read_bytes(file, limits::config_bytes), file, overrides, output);
}

}  // namespace rotorgas
