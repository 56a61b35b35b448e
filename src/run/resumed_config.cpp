// The config of a run that no longer needs the file that it started from.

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
  for (const Node& key : stored.find("initial")->children) recall({"initial", key.key});
  for (const Node& kind : stored.find("species")->children) {
    if (at(root, {"species", kind.key}) != nullptr) recall({"species", kind.key, "count"});
  }
  if (at(root, {"box", "packing_fraction"}) == nullptr) recall({"box", "size"});
  recall({"stream"});
  recall({"run", "mean_free_time"});
  if (at(root, {"run", "target"}) != nullptr) recall({"run", "max_time"});
  recall({"output", "snapshot_interval"});
  recall({"output", "sample_interval"});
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
  const InitialConfig begun = parse_stored_config(stored_text).initial;
  const std::filesystem::path named = initial->find("from")->text;
  const auto leaf = [](const std::filesystem::path& file) {
    return (file / "").lexically_normal().parent_path().filename();
  };
  if (!begun.from || leaf(*begun.from) != leaf(named)) return parse_config(text, origin, overrides);

  try {
    Config config = parse_config(text, origin, overrides);
    if (config.initial.from != begun.from || config.initial.from_digest == begun.from_digest) {
      return config;
    }
  } catch (const InputError&) {
    // Any fault but the file's comes up again below.
  }
  recall_start(root, parse_document(stored_text, diagnostics), diagnostics);
  Config config = read_config(std::move(root), origin.parent_path(), Use::stored, diagnostics);
  config.initial.from = begun.from;
  config.warnings.push_back(begun.from->string() + " has changed or gone since " + output.string() +
                            " started from it; that run carries on from its own checkpoint");
  return config;
}

Config load_config_to_resume(const std::filesystem::path& file,
                             const std::vector<std::string>& overrides,
                             const std::filesystem::path& output) {
  return parse_config_to_resume(read_bytes(file, limits::config_bytes), file, overrides, output);
}

}  // namespace rotorgas
