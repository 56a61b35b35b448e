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
  std::string_view turns_on;  ///< a flag that a config need not give beside this key

  std::int64_t value(const ObserveConfig& observe) const {
    const auto found = observe.find(std::string(name));
    return found == observe.end() ? fallback : found->second;
  }
};

constexpr ObserveKey flag_key(std::string_view name, bool fallback = false) {
  return {.name = name, .fallback = fallback ? 1 : 0};
}

constexpr ObserveKey integer_key(std::string_view name, std::int64_t fallback, std::int64_t least,
                                 std::int64_t most) {
  return {.name = name, .is_flag = false, .fallback = fallback, .least = least, .most = most};
}

/// Every key that an observable declares, once, in order of name.
const std::vector<ObserveKey>& declared_observe_keys();

}  // namespace rotorgas
