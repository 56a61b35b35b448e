#include "import/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "input/text.hpp"

namespace rotorgas {
namespace {

struct Objection {
  std::string_view names;  ///< plain, between spaces; each may end in x, y or z
  std::string_view reason;
};

constexpr auto objections = std::to_array<Objection>({
    {"q charge particlescharge charges initialcharges",
     "holds charges, which hard bodies do not feel"},
    {"mu dipole dipoles dipoleorientation dipolemagnitude magmoms initialmagmoms sp",
     "holds dipoles, which hard bodies do not feel"},
    {"movemask fixed frozen",
     "holds particles in place, which only a species with fixed = true does"},
    {"p mom momentum momenta",
     "holds momenta, which this format takes only as velocities, such as vx, vy and vz"},
    {"l angmom angularmomentum angularmomenta spin w omega angularvelocity angularvelocities "
     "angvel",
     "holds spins in a form that this format does not take; a table has wx, wy and wz"},
    {"theta angle quat quatw quati quatj quatk orientation",
     "holds directions in a form that this format does not take; a table has ax, ay and az"},
    {"r d rad diam sigma size scale shape length bondlength end1 end2 corner1 corner2 corner3",
     "may hold sizes; call it radius or diameter, or give the species its shape in the config"},
    {"density rho inertia ixx iyy izz momentofinertia momentinertia",
     "holds inertia in a form that this format does not take; give it in the config"},
    {"mol molid molecule moleculeid body particlesbody",
     "joins particles in a way that this format does not take"},
    {"cq corient corientation cquat cshape cdiameter",
     "may hold an ellipsoid's form, in an order that only the script knows; dump_modify colname "
     "can call such columns quatw, quati, quatj, quatk, shapex, shapey and shapez"},
});

bool is_listed(const std::string& key, std::string_view names) {
  const bool component = key.size() > 1 && key.find_last_of("xyz") == key.size() - 1;
  const std::vector<std::string_view> known = split(names, ' ');
  return std::ranges::count(known, key) > 0 ||
         (component && std::ranges::count(known, key.substr(0, key.size() - 1)) > 0);
}

}  // namespace

std::string plain_heading(std::string_view heading) {
  std::string plain = lower_case(straightened(heading.substr(0, heading.find_first_of("(["))));
  std::erase_if(plain, [](char letter) {
    return std::string_view(" _-.#*:'").find(letter) != std::string_view::npos;
  });
  return plain;
}

bool is_ignored(std::string_view heading, const std::vector<std::string>& ignored) {
  return std::ranges::count(ignored, plain_heading(heading), plain_heading) > 0;
}

std::optional<std::string> objection_to(std::string_view heading) {
  const std::string key = plain_heading(heading);
  for (const auto& [names, reason] : objections) {
    if (is_listed(key, names)) return std::string(reason);
  }
  return std::nullopt;
}

std::string column_refusal(std::string_view heading) {
  const std::string objection = objection_to(heading).value_or("");
  return fmt::format("the column {} {}; initial.ignore = [{}] starts without it", excerpt(heading),
                     objection, excerpt(trimmed(heading.substr(0, heading.find_first_of("([")))));
}

bool is_idle_value(std::string_view heading, std::string_view value) {
  const std::string word = lower_case(value);
  if (plain_heading(heading) == "movemask") return word.starts_with('t') || word == "1";
  return word.empty() || word == "f" || word == "false" || parse_number(word) == 0.0;
}

Columns::Columns(std::vector<std::string> names, const std::vector<std::string>& ignored)
    : names_(std::move(names)) {
  for (const std::string& name : names_) {
    taken_.push_back(is_ignored(name, ignored));
    keys_.push_back(taken_.back() ? "" : plain_heading(name));
  }
}

std::size_t Columns::width(std::size_t column) const {
  std::size_t end = column;
  while (end < count() && names_[end] == names_[column]) ++end;
  return end - column;
}

std::optional<std::size_t> Columns::take(std::initializer_list<std::string_view> names) {
  std::optional<std::size_t> first;
  for (const std::string_view name : names) {
    const std::string key = plain_heading(name);
    for (std::size_t column = 0; column < count(); ++column) {
      if (keys_[column] != key) continue;
      taken_[column] = true;
      first = first.value_or(column);
    }
  }
  return first;
}

std::vector<std::size_t> Columns::doubtful() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < count(); ++column) {
    if (!taken_[column] && objection_to(names_[column])) columns.push_back(column);
  }
  return columns;
}

std::optional<std::string> Columns::unknown() const {
  constexpr std::string_view results =
      "f force forces tq torque proc procp1 energy energies stresses color velomag "
      "velocitymagnitude tags";
  std::vector<std::string> shown;
  for (std::size_t column = 0; column < count() && shown.size() < 20; column += width(column)) {
    if (taken_[column] || objection_to(names_[column]) || is_listed(keys_[column], results))
      continue;
    shown.push_back(excerpt(names_[column]));
  }
  if (shown.empty()) return std::nullopt;
  return fmt::format("the column{} {} {} not used", shown.size() > 1 ? "s" : "",
                     fmt::join(shown, ", "), shown.size() > 1 ? "are" : "is");
}

}  // namespace rotorgas
