#include "numerics/exact_sum.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

void ExactSum::carry(std::span<Wide> digits) {
  for (std::size_t k = 0; k + 1 < digits.size(); ++k) {
    digits[k + 1] += digits[k] >> 32U;
    digits[k] &= 0xffffffffU;
  }
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (std::size_t k = 0; k < word_count; ++k) digits_[k] += other.digits_[k];
  carry(digits_);
  return *this;
}

// Only a few digits are ever in use, and their carries reach four further at most.
double ExactSum::value() const {
  std::size_t low = 0;
  while (low < word_count && digits_[low] == 0) ++low;
  if (low == word_count) return 0;
  std::size_t top = word_count - 1;
  while (digits_[top] == 0) --top;
  top = std::min(top + 4, word_count - 1);
  low = std::max<std::size_t>(low, 2) - 2;

  std::array<Wide, word_count> size = digits_;
  const std::span used = std::span(size).subspan(low, top + 1 - low);
  carry(used);
  const bool negative = used.back() < 0;
  if (negative) {
    for (Wide& digit : used) digit = -digit;
    carry(used);
  }
  while (top > low + 2 && size[top] == 0) --top;
  const Wide leading = (size[top] << 64U) + (size[top - 1] << 32U) + size[top - 2];
  const int exponent = 32 * static_cast<int>(top - 2) - 1074;
  return std::ldexp(static_cast<double>(negative ? -leading : leading), exponent);
}

std::vector<std::int64_t> ExactSum::words() const {
  ExactSum carried = *this;
  carry(carried.digits_);
  std::vector<std::int64_t> words(word_count);
  std::ranges::transform(carried.digits_, words.begin(),
                         [](Wide digit) { return static_cast<std::int64_t>(digit); });
  return words;
}

ExactSum ExactSum::from_words(std::span<const std::int64_t> words) {
  ExactSum sum;
  std::copy_n(words.begin(), std::min(words.size(), word_count), sum.digits_.begin());
  return sum;
}

}  // namespace rotorgas
