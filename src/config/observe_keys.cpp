// The table [observe], whose keys the observables declare.

#include "config/reading.hpp"
#include "observe/observe_key.hpp"

namespace rotorgas {
namespace {

Key<Config> observe_entry(const ObserveKey& key) {
  const auto read = [key](const Section& table, Config& config, const Config& /*whole*/) {
    if (key.is_flag) {
      if (const auto flag = table.flag(key.name)) key.set(config.observe, *flag ? 1 : 0);
    } else if (const auto number = table.integer(key.name, key.least, key.most)) {
      key.set(config.observe, *number);
    }
  };
  const auto write = [key](const Config& config, const Config& /*whole*/) {
    const std::int64_t value = key.value(config.observe);
    const std::string flag = value != 0 ? "true" : "false";
    return std::optional(key.is_flag ? flag : std::to_string(value));
  };
  return {std::string(key.name),
          read,
          write,
          Role::averaging,
          {.always_written = key.field != nullptr}};
}

}  // namespace

const Keys<Config>& observe_keys() {
  static const Keys<Config> keys = [] {
    Keys<Config> built;
    for (const ObserveKey& key : declared_observe_keys())
      built.entries.push_back(observe_entry(key));
    return built;
  }();
  return keys;
}

}  // namespace rotorgas
