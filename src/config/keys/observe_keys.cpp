// The table [observe], whose keys the observables declare.

#include <algorithm>
#include <array>

#include "config/reading.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

/// A resolved config always spells these out, first and in this order.
constexpr auto leading_keys = std::to_array<std::string_view>(
    {"pair_distribution", "correlations", "profiles", "impact_log"});

Key<Config> observe_entry(const ObserveKey& key) {
  const std::string name(key.name);
  const auto read = [key, name](const Section& table, Config& config, const Config& /*whole*/) {
    if (key.is_flag) {
      if (const auto flag = table.flag(name)) config.observe[name] = *flag ? 1 : 0;
    } else if (const auto number = table.integer(name, key.least, key.most)) {
      config.observe[name] = *number;
    }
    if (!key.turns_on.empty()) config.observe.emplace(key.turns_on, 1);
  };
  const auto write = [key](const Config& config, const Config& /*whole*/) {
    const std::int64_t value = key.value(config.observe);
    const std::string flag = value != 0 ? "true" : "false";
    return std::optional(key.is_flag ? flag : std::to_string(value));
  };
  const bool leads = std::ranges::count(leading_keys, key.name) > 0;
  const auto has_many = [most = key.most_species](const Config& config) {
    return config.physics.species.size() > most;
  };
  return {name, read, write, Role::averaging, {.always_written = leads, .written_if = has_many}};
}

}  // namespace

const Keys<Config>& observe_keys() {
  static const Keys<Config> keys = [] {
    std::vector<ObserveKey> declared = declared_observe_keys();
    std::ranges::stable_sort(declared, {}, [](const ObserveKey& key) {
      return std::ranges::find(leading_keys, key.name);
    });
    Keys<Config> built;
    for (const ObserveKey& key : declared) built.entries.push_back(observe_entry(key));
    return built;
  }();
  return keys;
}

void spare_many_species(Config& config) {
  for (const ObserveKey& key : declared_observe_keys()) {
    if (config.physics.species.size() <= key.most_species) continue;
    if (config.observe.emplace(key.name, 0).second) config.unasked.emplace_back(key.name);
  }
}

void warn_of_observables(const Section& observe, const Config& config) {
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.caution == nullptr || !kind.key || !kind.is_on(config.observe)) continue;
    const std::string caution = kind.caution(config.physics);
    if (!caution.empty()) observe.warn(kind.key->name, caution);
  }
}

}  // namespace rotorgas
