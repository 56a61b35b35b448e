#include "numerics/exact_sum.hpp"

#include <algorithm>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

constexpr std::uint64_t every_pair = (std::uint64_t{1} << ExactSum::word_count / 2) - 1;

}  // namespace

void ExactSum::carry(std::span<Wide> digits) {
  for (std::size_t k = 0; k + 1 < digits.size(); ++k) {
    digits[k + 1] += digits[k] >> 32U;
    digits[k] &= 0xffffffffU;
  }
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (std::size_t k = 0; k < word_count; ++k) digits_[k] += other.digits_[k];
  carry(digits_);
  touched_ = every_pair;
  return *this;
}

void ExactSum::clear() {
  for (; touched_ != 0; touched_ &= touched_ - 1) {
    const std::size_t first = std::size_t{2} * std::countr_zero(touched_);
    digits_[first] = digits_[first + 1] = 0;
  }
}

// Only a few digits are ever in use, and their carries reach four further at most.
double ExactSum::value() const {
  std::size_t low = std::size_t{2} * std::countr_zero(touched_);
  std::size_t top = std::size_t{2} * std::bit_width(touched_);
  while (low < top && digits_[low] == 0) ++low;
  if (low >= top) return 0;
  while (digits_[--top] == 0) {
  }
  top = std::min(top + 4, word_count - 1);
  low = std::max<std::size_t>(low, 2) - 2;

  std::array<std::uint32_t, word_count> size{};
  const auto set_size = [&](int sign) {  // returns whether that sign was right
    Wide carried = 0;
    for (std::size_t k = low; k <= top; ++k, carried >>= 32U) {
      carried += sign > 0 ? digits_[k] : -digits_[k];
      size[k] = static_cast<std::uint32_t>(carried);
    }
    return carried >= 0;
  };
  const bool negative = !set_size(1);
  if (negative) set_size(-1);
  while (top > low + 2 && size[top] == 0) --top;
  // The leading three digits, in two parts that are exact, so that they are rounded once.
  const auto upper = static_cast<std::int64_t>(size[top]) << 16U | size[top - 1] >> 16U;
  const auto lower = static_cast<std::int64_t>(size[top - 1] & 0xffffU) << 32U | size[top - 2];
  const double leading = static_cast<double>(upper) * 0x1p48 + static_cast<double>(lower);
  const int exponent = 32 * static_cast<int>(top - 2) - 1074;
  return elementary::scaled(negative ? -leading : leading, exponent);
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
  sum.touched_ = every_pair;
  return sum;
}

}  // namespace rotorgas
