#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace rotorgas {

/// A sum of finite doubles without any rounding, so the order of its terms cannot matter. It is a
/// fixed-point number that spans the whole range of a double, in digits of 32 bits.
class ExactSum {
 public:
  /// The size of words().
  static constexpr std::size_t word_count = 68;

  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const std::uint64_t exponent = (bits >> 52U) & 0x7ffU;
    const std::uint64_t normal = exponent != 0 ? 1 : 0;
    const std::uint64_t place = exponent - normal;
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63U;
    const auto size = static_cast<std::int64_t>((bits & ((1ULL << 52U) - 1)) | (normal << 52U));
    digits_[place / 32] += Wide{(size ^ sign) - sign} * (std::int64_t{1} << (place % 32));
    touched_ |= std::uint64_t{1} << (place / 64);
  }

  ExactSum& operator+=(const ExactSum& other);
  /// Makes it 0, in far less time than a new one takes.
  void clear();
  /// The sum as a double, to within its last bit.
  double value() const;
  /// The sum in a form to store, which equal sums share.
  std::vector<std::int64_t> words() const;
  static ExactSum from_words(std::span<const std::int64_t> words);

 private:
  __extension__ using Wide = __int128;

  /// Carries, until every digit but the signed top one is in [0, 2^32).
  static void carry(std::span<Wide> digits);

  // A digit has room for 2^42 terms between carries.
  std::array<Wide, word_count> digits_{};
  std::uint64_t touched_ = 0;  ///< a bit for each pair of digits, outside which all are 0
};

}  // namespace rotorgas
