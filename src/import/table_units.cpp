// Whether the units that a table names belong to one system.

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "import/table_header.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// The usual symbol of a unit of length or time, among those in `units`; empty for any other.
std::string unit_symbol(const std::string& word, std::string_view units) {
  for (const std::string_view spellings : split(units, ';')) {
    const std::vector<std::string_view> words = split(spellings, ' ');
    const auto is_word = [&](std::string_view known) {
      return word == known || (known.size() > 2 && word == std::string(known) + 's');
    };
    if (std::ranges::any_of(words, is_word)) return std::string(words[0]);
  }
  return {};
}

constexpr std::string_view length_units =
    "m metre meter;km;dm;cm;mm;um µm μm micron;nm;pm;Å å Å ang angstrom;in inch;ft;mi mile;bohr "
    "a0;px pixel";
constexpr std::string_view time_units =
    "s sec second;ms;us µs μs;ns;ps;fs;min minute;h hr hour;frame;step";

/// A unit as a numerator and a denominator: "m s^-1" is "m" and "s", and "rad/s" is "" and "s".
struct Unit {
  explicit Unit(std::string_view written) {
    static const std::regex inverse(R"((.*?)(?:\s|\*|\.|·|^)+([^\s*.]+?)(?:\^?\{?-1\}?|⁻¹))");
    std::string text = lower_case(straightened(trimmed(written).substr(0, 100)));
    if (std::smatch parts; std::regex_match(text, parts, inverse)) {
      text = parts.str(1) + '/' + parts.str(2);
    }
    std::erase(text, ' ');
    if (text == "rpm" || text == "rps" || text == "hz") text = "rev/s";
    if (text == "mph") text = "mi/h";
    if (text == "kph" || text == "kmh") text = "km/h";
    const std::size_t cut = text.find('/');
    above = text.substr(0, cut);
    if (cut != text.npos) below = text.substr(cut + 1);
    if (above == "1" || above == "-" || above.starts_with("rad")) above.clear();
    length = unit_symbol(above, length_units);
    time = unit_symbol(below, time_units);
    if (!length.empty()) above = length;
    if (!time.empty()) below = time;
  }

  bool empty() const { return above.empty() && below.empty(); }
  bool is_known() const { return !length.empty() || !time.empty(); }
  bool operator==(const Unit&) const = default;

  std::string above;
  std::string below;
  std::string length;  ///< `above`, if that is a unit that we know
  std::string time;    ///< likewise `below`
};

enum class Quantity { length, velocity, spin };

struct UnitColumn {
  std::string name;  ///< with its unit
  Quantity quantity;
  Unit unit;
};

std::optional<Quantity> quantity_of(std::size_t column) {
  const auto is_in = [&](std::size_t first) { return column >= first && column < first + 3; };
  if (is_in(velocity_at)) return Quantity::velocity;
  if (is_in(spin_at)) return Quantity::spin;
  const bool length = is_in(position_at) || is_in(box_at) || column == shear_at ||
                      column == radius_at || column == diameter_at;
  return length ? std::optional(Quantity::length) : std::nullopt;
}

bool disagree(const UnitColumn& a, const UnitColumn& b) {
  const auto differ = [](const std::string& one, const std::string& other) {
    return !one.empty() && !other.empty() && one != other;
  };
  if (a.quantity == b.quantity) return a.unit != b.unit;
  return differ(a.unit.length, b.unit.length) || differ(a.unit.time, b.unit.time);
}

std::string_view in_brackets(std::string_view text) {
  const std::size_t open = text.find_first_of("([");
  const std::size_t close = text.find_last_of(")]");
  return open < close && close != text.npos ? text.substr(open + 1, close - open - 1) : "";
}

}  // namespace

void check_table_units(const TableLayout& layout, const std::vector<std::string>& row, int line,
                       Diagnostics& diagnostics) {
  std::vector<UnitColumn> columns;
  bool known_in_row = false;
  for (std::size_t column = 0; column < table_columns; ++column) {
    const auto quantity = quantity_of(column);
    const auto add = [&](std::string_view written) {
      const Unit unit(written);
      if (!quantity || unit.empty()) return false;
      columns.push_back({fmt::format("{} ({})", column_name(column), written), *quantity, unit});
      return unit.is_known();
    };
    add(in_brackets(layout.cell(layout.headings, column)));
    std::string_view cell = layout.cell(row, column);
    cell.remove_prefix(std::min(cell.find_first_not_of("# "), cell.size()));
    known_in_row = add(cell.find_first_of("([") == 0 ? in_brackets(cell) : cell) || known_in_row;
  }
  if (!row.empty() && !known_in_row) return;  // the row may as well hold descriptions
  for (auto one = columns.begin(); one != columns.end(); ++one) {
    // The nearest such column is of the same quantity, if any is.
    const auto other =
        std::find_if(std::make_reverse_iterator(one), columns.rend(),
                     [&](const UnitColumn& column) { return disagree(column, *one); });
    const std::string& angle = one->unit.above;
    if (other != columns.rend()) {
      diagnostics.error({line}, "",
                        fmt::format("the units of the columns {} and {} disagree, and none are "
                                    "converted; give the whole table in one system of units",
                                    excerpt(other->name), excerpt(one->name)));
    } else if (one->quantity == Quantity::spin &&
               (angle.starts_with("deg") || angle == "°" || angle.starts_with("rev") ||
                angle.starts_with("turn"))) {
      diagnostics.error(
          {line}, "",
          fmt::format("the column {} must be in radians per unit of time, as no units "
                      "are converted",
                      excerpt(one->name)));
    }
  }
}

}  // namespace rotorgas
