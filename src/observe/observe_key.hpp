#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// A key of [observe]: a flag, held as 0 or 1, or an integer.
struct ObserveKey {
  std::string_view name;
  bool is_flag = true;
  std::int64_t fallback = 0;  ///< the default
  std::int64_t least = 0;
  std::int64_t most = 1;
  bool ObserveConfig::*field = nullptr;  ///< only the keys of release 0.1 have one

  std::int64_t value(const ObserveConfig& observe) const {
    if (field != nullptr) return observe.*field ? 1 : 0;
    const auto found = observe.others.find(std::string(name));
    return found == observe.others.end() ? fallback : found->second;
  }

  void set(ObserveConfig& observe, std::int64_t wanted) const {
    if (field != nullptr) {
      observe.*field = wanted != 0;
    } else if (wanted == fallback) {
      observe.others.erase(std::string(name));
    } else {
      observe.others[std::string(name)] = wanted;
    }
  }
};

constexpr ObserveKey flag_key(std::string_view name, bool fallback = false) {
  return {.name = name, .fallback = fallback ? 1 : 0};
}

constexpr ObserveKey integer_key(std::string_view name, std::int64_t fallback, std::int64_t least,
                                 std::int64_t most) {
  return {.name = name, .is_flag = false, .fallback = fallback, .least = least, .most = most};
}

/// Every key that an observable declares, once: those of release 0.1 in its order, then by name.
const std::vector<ObserveKey>& declared_observe_keys();

}  // namespace rotorgas
