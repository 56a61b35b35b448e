#include "config/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

namespace rotorgas {
namespace {

std::string reals_text(std::span<const double> numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const double number : numbers) texts.push_back(real_text(number));
  return list_text(texts);
}

}  // namespace

std::string real_text(double value) {
  std::string text = fmt::format("{}", value + 0.0);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string list_text(const std::vector<std::string>& items, char open, char close) {
  return fmt::format("{}{}{}", open, fmt::join(items, ", "), close);
}

std::size_t vector_size(const Config& config) { return config.physics.box.dimensions; }

namespace value {

std::optional<Vec3> Vector::read(const Section& table, const std::string& key,
                                 const Config& config) const {
  const auto numbers = table.numbers(key, vector_size(config), range, or_one);
  if (!numbers) return std::nullopt;
  Vec3 vector;
  for (std::size_t k = 0; k < numbers->size(); ++k) vector[k] = (*numbers)[k];
  return vector;
}

std::string Vector::text(Vec3 vector, const Config& config) {
  const std::array numbers{vector.x, vector.y, vector.z};
  return reals_text(std::span(numbers).first(vector_size(config)));
}

std::optional<std::vector<double>> Numbers::read(const Section& table, const std::string& key,
                                                 const Config&) const {
  const Node& given = *table.find(key);
  if (given.kind != Node::Kind::list) return table.numbers(key, 1, range, true);
  const bool nested = !given.children.empty() && given.children[0].kind == Node::Kind::list;
  if (rows > 0 && (nested || list == 0)) return table.matrix(key, rows, range);
  return table.numbers(key, list, range, true);
}

std::string Numbers::text(const std::vector<double>& numbers, const Config&) const {
  if (numbers.size() == 1) return real_text(numbers[0]);
  if (rows == 0 || numbers.size() != rows * rows) return reals_text(numbers);
  std::vector<std::string> texts;
  texts.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    texts.push_back(reals_text(std::span(numbers).subspan(row * rows, rows)));
  }
  return list_text(texts);
}

}  // namespace value
}  // namespace rotorgas
