#include "model/exact_sum.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

void ExactSum::carry() {
  for (std::size_t k = 0; k + 1 < word_count; ++k) {
    digits_[k + 1] += digits_[k] >> 32U;
    digits_[k] &= 0xffffffffU;
  }
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (std::size_t k = 0; k < word_count; ++k) digits_[k] += other.digits_[k];
  carry();
  return *this;
}

double ExactSum::value() const {
  ExactSum size = *this;
  size.carry();
  const bool negative = size.digits_.back() < 0;
  if (negative) {
    for (Wide& digit : size.digits_) digit = -digit;
    size.carry();
  }
  std::size_t top = word_count - 1;
  while (top > 2 && size.digits_[top] == 0) --top;
  const Wide leading =
      (size.digits_[top] << 64U) + (size.digits_[top - 1] << 32U) + size.digits_[top - 2];
  const int exponent = 32 * static_cast<int>(top - 2) - 1074;
  return std::ldexp(static_cast<double>(negative ? -leading : leading), exponent);
}

std::vector<std::int64_t> ExactSum::words() const {
  ExactSum carried = *this;
  carried.carry();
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
