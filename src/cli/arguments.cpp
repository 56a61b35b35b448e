#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "cli/command.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::cli {
namespace {

std::optional<double> finite_number(const std::string& text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  const auto values = list(name);
  return values.empty() ? fallback : values.back();
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>{};
}

std::optional<double> Arguments::number(const std::string& name, double least) const {
  if (!has(name)) return std::nullopt;
  const auto value = finite_number(text(name));
  if (!value || *value < least) {
    throw InputError(
        fmt::format("{} needs a number of at least {}, not '{}'", name, least, text(name)));
  }
  return value;
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t least,
                                               std::int64_t most) const {
  if (!has(name)) return std::nullopt;
  const auto value = finite_number(text(name));
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most) || *value >= 0x1p63) {
    throw InputError(fmt::format("{} needs a whole number from {} to {}, not '{}'", name, least,
                                 most, text(name)));
  }
  return static_cast<std::int64_t>(*value);
}

}  // namespace rotorgas::cli
