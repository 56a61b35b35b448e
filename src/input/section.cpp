#include "input/section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "input/text.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas {
namespace {

/// Where a key belongs that people put in another table, or know by another name.
const std::map<std::string_view, std::string_view> usual_homes{
    {"seed", "seed, above the first table"},
    {"time", "time under [run]"},
    {"steps", "time under [run]"},
    {"duration", "time under [run]"},
    {"equilibration", "equilibration under [run]"},
    {"threads", threads_placeholder},
    {"temperature", "temperature under [initial], [walls] or [thermostat]"},
    {"restitution", "restitution under [impact] or [walls]"},
    {"contact_duration", "contact_duration under [impact]"},
    {"packing_fraction", "packing_fraction under [box]"},
    {"density", "packing_fraction under [box]"},
    {"periodic", "boundary = \"periodic\" under [box]"},
    {"diameter", "radius or end_radius, at half the value"},
    {"number", "count under [species.NAME]"},
    {"snapshot_interval", "snapshot_interval under [output]"},
    {"sample_interval", "sample_interval under [output]"},
    {"replicas", "replicas under [ensemble]"}};

std::string hyphenated(std::string word) {
  std::ranges::replace(word, '_', '-');
  std::ranges::replace(word, ' ', '-');
  return word;
}

std::string range_text(Range range, double value) {
  if (range.least > 0 && value <= 0) return range.or_zero ? "0 or more" : "more than 0";
  return fmt::format("{}from {:g} to {:g}", range.or_zero ? "0, or " : "", range.least, range.most);
}

}  // namespace

Section::Section(const Node* node, std::string path, const std::vector<std::string>& keys,
                 Diagnostics& diagnostics)
    : node_(node), path_(std::move(path)), diagnostics_(&diagnostics) {
  if (node_ != nullptr && node_->kind != Node::Kind::table) {
    error({}, fmt::format("must be a table, written [{}]", path_));
    node_ = nullptr;
    meant_ = keys;
  }
  if (node_ == nullptr || keys.empty()) return;
  for (const Node& child : node_->children) {
    if (diagnostics.full()) break;
    if (std::ranges::count(keys, child.key) > 0) continue;
    const auto home = usual_homes.find(child.key);
    if (const auto near = nearest_word(child.key, keys)) meant_.push_back(*near);
    error(child.key, "unknown key; " + (home != usual_homes.end()
                                            ? fmt::format("did you mean {}?", home->second)
                                            : suggestion(child.key, keys)));
  }
}

Section Section::section(const std::string& key, const std::vector<std::string>& keys) const {
  Section inner(find(key), path_to(key), keys, *diagnostics_);
  if (!has(key) && std::ranges::count(meant_, key) > 0) inner.meant_ = keys;
  return inner;
}

std::vector<const Node*> Section::tables(std::string_view key) const {
  const Node* list = find(key);
  if (list == nullptr) return {};
  if (list->kind == Node::Kind::table) return {list};
  if (list->kind != Node::Kind::list) {
    error(key, fmt::format("must be a list of tables, each written [[{}]]", path_to(key)));
  }
  std::vector<const Node*> found;
  found.reserve(list->children.size());
  for (const Node& child : list->children) found.push_back(&child);
  return found;
}

bool Section::is_none(std::string_view key) const {
  return has(key) && lower_case(find(key)->text) == "none";
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  if (node_ == nullptr) return names;
  for (const Node& child : node_->children) names.push_back(child.key);
  return names;
}

SourceLocation Section::place(std::string_view key) const {
  return has(key) ? find(key)->place : node_ ? node_->place : SourceLocation{};
}

std::string Section::path_to(std::string_view key) const {
  if (key.empty()) return path_;
  return path_ + (path_.empty() ? "" : ".") + (key.size() > 60 ? excerpt(key) : key_text(key));
}

void Section::error(std::string_view key, const std::string& message) const {
  diagnostics_->error(place(key), path_to(key), message);
}

void Section::warn(std::string_view key, const std::string& message) const {
  diagnostics_->warn(place(key), path_to(key), message);
}

void Section::require(const std::string& key, const std::string& hint) const {
  if (!has(key) && std::ranges::count(meant_, key) == 0) error(key, "is missing; " + hint);
}

void Section::mismatch(std::string_view key, const Node& value, const std::string& expected) const {
  const std::string found = value.kind == Node::Kind::table ? "a table"
                            : value.kind == Node::Kind::list
                                ? fmt::format("a list of {}", value.children.size())
                            : value.kind == Node::Kind::text ? excerpt(value.text)
                                                             : value_text(value);
  diagnostics_->error(value.place, path_to(key),
                      fmt::format("must be {}, not {}", expected, found));
}

std::optional<double> Section::number_in(std::string_view key, const Node& value,
                                         Range range) const {
  const auto number =
      value.kind == Node::Kind::number ? value.number : parse_number(straightened(value.text));
  if (!number) {
    const bool comma = value.text.find(',') != std::string::npos;
    mismatch(key, value, comma ? "a number with a decimal point and no commas" : "a number");
  } else if (!std::isfinite(*number)) {
    mismatch(key, value, "a finite number");
  } else if ((*number < range.least || *number > range.most) && !(range.or_zero && *number == 0)) {
    mismatch(key, value, range_text(range, *number));
  } else {
    return *number + 0.0;  // -0 and 0 are one config
  }
  return std::nullopt;
}

std::optional<double> Section::number(std::string_view key, Range range) const {
  return has(key) ? number_in(key, *find(key), range) : std::nullopt;
}

std::optional<std::int64_t> Section::integer(std::string_view key, std::int64_t least,
                                             std::int64_t most) const {
  const auto real = number(key, {-HUGE_VAL, HUGE_VAL});
  if (!real) return std::nullopt;
  const Node& value = *find(key);
  std::optional<std::int64_t> whole = value.integer;
  if (!whole && std::abs(*real) < 0x1p53 && *real == std::floor(*real)) {
    whole = static_cast<std::int64_t>(*real);
  }
  if (whole && *whole >= least && *whole <= most) return whole;
  mismatch(key, value, fmt::format("a whole number from {} to the limit of {}", least, most));
  return std::nullopt;
}

std::optional<bool> Section::flag(std::string_view key) const {
  const Node* value = find(key);
  if (value == nullptr) return std::nullopt;
  const std::string word =
      value->kind == Node::Kind::text ? lower_case(trimmed(value->text)) : value_text(*value);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  mismatch(key, *value, "true or false");
  return std::nullopt;
}

std::optional<std::string> Section::text(std::string_view key) const {
  const Node* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->kind == Node::Kind::text) return value->text;
  if (value->integer) return value_text(*value);
  mismatch(key, *value, "a text in quotes");
  return std::nullopt;
}

std::optional<std::size_t> Section::choice_in(std::string_view key, const Node& value,
                                              const std::vector<std::string>& words) const {
  const std::string word = hyphenated(lower_case(trimmed(straightened(value.text))));
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string known = hyphenated(words[k]);
    if (word == known || word == known + 's') return k;
  }
  const std::string found = value.kind == Node::Kind::text ? excerpt(value.text) : "this value";
  diagnostics_->error(value.place, path_to(key),
                      fmt::format("{} is not known; {}", found, suggestion(word, words)));
  return std::nullopt;
}

std::optional<std::size_t> Section::choice(std::string_view key,
                                           const std::vector<std::string>& words) const {
  return has(key) ? choice_in(key, *find(key), words) : std::nullopt;
}

std::vector<const Node*> Section::items(std::string_view key, std::size_t size, bool or_one) const {
  const Node* value = find(key);
  std::vector<const Node*> found;
  if (value == nullptr) return found;
  if (value->kind != Node::Kind::list && or_one) {
    found.assign(size, value);
  } else if (value->kind == Node::Kind::list && value->children.size() == size) {
    for (const Node& child : value->children) found.push_back(&child);
  } else {
    mismatch(key, *value, fmt::format("{}a list of {}", or_one ? "one value or " : "", size));
  }
  return found;
}

std::optional<std::vector<double>> Section::numbers(std::string_view key, std::size_t size,
                                                    Range range, bool or_one) const {
  std::vector<double> values;
  for (const Node* item : items(key, size, or_one)) {
    if (const auto value = number_in(key, *item, range)) values.push_back(*value);
  }
  return values.size() == size ? std::optional(values) : std::nullopt;
}

std::optional<std::vector<std::size_t>> Section::choices(
    std::string_view key, std::size_t size, const std::vector<std::string>& words) const {
  std::vector<std::size_t> values;
  for (const Node* item : items(key, size, true)) {
    if (const auto value = choice_in(key, *item, words)) values.push_back(*value);
  }
  return values.size() == size ? std::optional(values) : std::nullopt;
}

std::optional<std::vector<double>> Section::matrix(std::string_view key, std::size_t size,
                                                   Range range) const {
  const Node* rows = find(key);
  if (rows == nullptr) return std::nullopt;
  const auto is_row = [&](const Node& row) {
    return row.kind == Node::Kind::list && row.children.size() == size;
  };
  if (!is_row(*rows) || !std::ranges::all_of(rows->children, is_row)) {
    error(key, fmt::format("must be {0} rows of {0} numbers", size));
    return std::nullopt;
  }
  std::vector<double> values;
  for (const Node& row : rows->children) {
    for (const Node& item : row.children) {
      if (const auto value = number_in(key, item, range)) values.push_back(*value);
    }
  }
  return values.size() == size * size ? std::optional(values) : std::nullopt;
}

}  // namespace rotorgas
