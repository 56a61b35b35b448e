#include "ensemble/flat_arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <string_view>
#include <utility>

namespace rotorgas {
namespace {

[[noreturn]] void refuse() { throw InputError("the stored sums do not fit their form"); }

/// Takes off `text` all before the first `mark`, and that too.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

template <class Values>
void add_counts(std::vector<std::int64_t>& counts, const Values& values) {
  for (auto next = values.begin(); next != values.end();) {
    counts.push_back(*next);
    const auto first = next++;
    if (*first != 0) continue;
    next = std::find_if(next, values.end(), [](auto value) { return value != 0; });
    counts.push_back(next - first);
  }
}

template <class Number>
std::span<const Number> take(std::span<const Number>& numbers, std::size_t count) {
  if (count > numbers.size()) refuse();
  return std::exchange(numbers, numbers.subspan(count)).first(count);
}

template <class Values>
Values take_counts(std::span<const std::int64_t>& counts, std::size_t size) {
  Values values(size, 0);
  for (std::size_t k = 0; k < size;) {
    const std::int64_t value = take(counts, 1)[0];
    values[k] = static_cast<typename Values::value_type>(value);
    k += value != 0 ? 1 : static_cast<std::size_t>(take(counts, 1)[0]);
  }
  return values;
}

}  // namespace

FlatArrays::FlatArrays(const NamedArrays& arrays) {
  for (const auto& [path, array] : arrays.arrays) {
    const auto describe = [&, &name = path](const char* kind, const auto& shape) {
      fmt::format_to(std::back_inserter(form), "{} [{}] {}\n", kind, fmt::join(shape, ","), name);
    };
    if (const auto* text = std::get_if<std::string>(&array.values)) {
      describe("text", std::vector{text->size()});
      add_counts(counts, *text);
    } else if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&array.values)) {
      describe("counts", array.shape);
      add_counts(counts, *whole);
    } else {
      describe("reals", array.shape);
      reals.insert(reals.end(), array.as<double>().begin(), array.as<double>().end());
    }
    std::ranges::replace_copy(array.description, std::back_inserter(form), '\n', ' ');
    form += '\n';
  }
}

NamedArrays FlatArrays::arrays() const {
  NamedArrays made;
  std::span<const double> reals_left = reals;
  std::span<const std::int64_t> counts_left = counts;
  for (std::string_view text = form; !text.empty();) {
    const std::string_view kind = take_until(text, '[');
    Array array;
    std::size_t size = 1;
    for (std::string_view shape = take_until(text, ']'); !shape.empty();) {
      const std::string_view extent = take_until(shape, ',');
      std::from_chars(extent.begin(), extent.end(), array.shape.emplace_back());
      size *= array.shape.back();
    }
    take_until(text, ' ');
    const std::string_view path = take_until(text, '\n');
    array.description = take_until(text, '\n');
    if (kind == "reals ") {
      const std::span<const double> values = take(reals_left, size);
      array.values = std::vector(values.begin(), values.end());
    } else if (kind == "counts ") {
      array.values = take_counts<std::vector<std::int64_t>>(counts_left, size);
    } else {
      array.values = take_counts<std::string>(counts_left, size);
      array.shape.clear();
    }
    made.arrays.emplace_hint(made.arrays.end(), path, std::move(array));
  }
  if (!reals_left.empty() || !counts_left.empty()) refuse();
  return made;
}

}  // namespace rotorgas
