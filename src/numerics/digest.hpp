#pragma once

#include <cstdint>
#include <string_view>

namespace rotorgas {

/// The finaliser of SplitMix64: a bijection in which every bit affects every other.
constexpr std::uint64_t split_mix(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31U);
}

/// A 64-bit digest of words and texts. Ensembles name their runs and seed them by it, so its values
/// must never change.
class Digest {
 public:
  Digest& add(std::uint64_t word) {
    state_ = split_mix((state_ ^ word) + 0x9e3779b97f4a7c15U);
    return *this;
  }

  Digest& add(std::string_view text) {
    for (const unsigned char letter : text) add(letter);
    return add(text.size());
  }

  /// Below 2^63, so that TOML holds it as an integer.
  std::uint64_t value() const { return state_ >> 1U; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace rotorgas
