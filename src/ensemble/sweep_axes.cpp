#include "ensemble/sweep_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "config/limits.hpp"
#include "input/section.hpp"
#include "input/text.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

using KeyParts = std::vector<std::string>;

/// Step `k` of `steps`. Rounding makes it the number that a person would list, and so gives equal
/// ids to the points that two ranges share.
double range_value(double from, double to, double k, double steps, bool logarithmic) {
  const double share = steps > 0 ? k / steps : 0;
  double value = from * (1 - share) + to * share;
  if (logarithmic) {
    value = from * elementary::exp(
                       share * (elementary::log(std::abs(to)) - elementary::log(std::abs(from))));
  } else if (share > 0 && share < 1 && std::abs(value) < 1e-13 * std::abs(to - from)) {
    value = 0;
  }
  return parse_number(fmt::format("{:.11e}", value)).value_or(value);
}

class AxisReader {
 public:
  AxisReader(const Node& root, Diagnostics& diagnostics) : root_(root), diagnostics_(diagnostics) {}

  /// Takes both `"box.size" = [...]` and `box.size = [...]`, which TOML reads as nested tables.
  void gather(const Node& table, const KeyParts& prefix) {
    for (const Node& child : table.children) {
      SweepAxis axis{.keys = keys_of(child.key, prefix)};
      const std::string name =
          "sweep." + excerpt(axis.keys.size() > 1 ? child.key : dotted_key(axis.keys[0]));
      const auto refuse = [&](const std::string& message) {
        diagnostics_.error(child.place, name, message);
      };
      if (!std::ranges::all_of(axis.keys, can_be_swept)) {
        refuse("is not a key that can be swept");
      } else if (child.kind == Node::Kind::table && axis.keys.size() == 1 &&
                 !is_range(child, axis.keys[0])) {
        gather(child, axis.keys[0]);
      } else if (child.kind == Node::Kind::list && child.children.empty()) {
        refuse("needs at least one value");
      } else if (!take_keys(axis)) {
        refuse("is swept twice, or is one of more than 100 keys");
      } else {
        child.kind == Node::Kind::table ? read_range(child, name, axis)
                                        : read_list(child, name, axis);
        if (axis.keys.size() > 1) drop_overridden(axis);
        if (!axis.keys.empty() && !axis.rows.empty()) axes.push_back(std::move(axis));
      }
    }
  }

  std::vector<SweepAxis> axes;

 private:
  static bool can_be_swept(const KeyParts& parts) {
    return !parts.empty() && parts[0] != "sweep" && parts[0] != "ensemble" && parts[0] != "stream";
  }

  /// Only [initial] and [species] can hold a key that is named as a range's are.
  static bool is_range(const Node& table, const KeyParts& parts) {
    if (parts.size() == 1 && (parts[0] == "initial" || parts[0] == "species")) return false;
    return table.find("from") != nullptr || table.find("to") != nullptr;
  }

  std::vector<KeyParts> keys_of(const std::string& text, KeyParts prefix) const {
    if (!prefix.empty()) {
      prefix.push_back(text);
      return {prefix};
    }
    // A comma may also be part of a species' name.
    const KeyParts whole = key_parts(text);
    const Node* const species = root_.find("species");
    if (whole.size() > 1 && whole[0] == "species" && whole[1].find(',') != std::string::npos &&
        species != nullptr && species->find(whole[1]) != nullptr && whole.size() <= 3) {
      return {whole};
    }
    std::vector<KeyParts> keys;
    for (const std::string_view key : listed_keys(text)) keys.push_back(key_parts(key));
    return keys;
  }

  bool take_keys(const SweepAxis& axis) {
    return std::ranges::all_of(axis.keys, [&](const KeyParts& key) {
      return taken_.size() < 100 && taken_.insert(key).second;
    });
  }

  void read_list(const Node& given, const std::string& name, SweepAxis& axis) {
    const std::size_t width = axis.keys.size();
    for (const Node& row : given.kind == Node::Kind::list ? given.children : std::vector{given}) {
      if (width > 1 && (row.kind != Node::Kind::list || row.children.size() != width)) {
        return diagnostics_.error(
            row.place, name,
            fmt::format("names {0} keys, so each of its entries must be a list of {0} values, and "
                        "{1} is not",
                        width, excerpt(value_text(row))));
      }
      axis.rows.push_back(width > 1 ? row.children : std::vector{row});
    }
  }

  void read_range(const Node& given, const std::string& name, SweepAxis& axis) {
    const Section range(&given, name, {"from", "to", "count", "scale"}, diagnostics_);
    for (const char* key : {"from", "to", "count"}) {
      range.require(key, "a range reads { from = 0.1, to = 0.5, count = 5 }");
    }
    constexpr Range any{-1e300, 1e300};
    const std::size_t width = axis.keys.size();
    const auto from = range.numbers("from", width, any, width == 1);
    const auto to = range.numbers("to", width, any, width == 1);
    const auto count = range.integer("count", 1, limits::sweep_points);
    const bool logarithmic = range.choice("scale", {"linear", "log"}) == 1U;
    if (!from || !to || !count) return;
    if (*count == 1 && *from != *to) return range.error("count", "must be 2 or more, for two ends");
    for (std::size_t k = 0; logarithmic && k < width; ++k) {
      if (((*from)[k] > 0 && (*to)[k] > 0) || ((*from)[k] < 0 && (*to)[k] < 0)) continue;
      return range.error("scale", "a logarithmic range cannot touch or cross 0");
    }
    for (std::int64_t step = 0; step < *count; ++step) {
      std::vector<Node>& row = axis.rows.emplace_back();
      for (std::size_t k = 0; k < width; ++k) {
        row.push_back({.kind = Node::Kind::number,
                       .place = given.place,
                       .number = range_value((*from)[k], (*to)[k], static_cast<double>(step),
                                             static_cast<double>(*count - 1), logarithmic)});
      }
    }
  }

  /// A key that an override sets leaves the sweep, and those that varied with it go on alone.
  void drop_overridden(SweepAxis& axis) const {
    for (auto k = std::ssize(axis.keys); k-- > 0;) {
      const Node* node = &root_;
      for (const std::string& part : axis.keys[k]) node = node ? node->find(part) : nullptr;
      if (node == nullptr || !node->place.on_top) continue;
      axis.keys.erase(axis.keys.begin() + k);
      for (std::vector<Node>& row : axis.rows) row.erase(row.begin() + k);
    }
  }

  const Node& root_;
  Diagnostics& diagnostics_;
  std::set<KeyParts> taken_;
};

}  // namespace

std::vector<SweepAxis> read_sweep_axes(const Node& root, Diagnostics& diagnostics) {
  AxisReader reader(root, diagnostics);
  const Node* const sweep = root.find("sweep");
  if (sweep != nullptr && sweep->kind == Node::Kind::table) reader.gather(*sweep, {});
  return std::move(reader.axes);
}

}  // namespace rotorgas
