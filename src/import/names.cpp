#include "import/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "input/text.hpp"

namespace rotorgas {

std::optional<std::size_t> find_species(std::string_view name,
                                        const std::vector<Species>& species) {
  const auto exact = std::ranges::find(species, name, &Species::name);
  if (exact != species.end()) return exact - species.begin();
  const std::string lower = lower_case(trimmed(straightened(name)));
  // NumPy writes 1 as 1.000000000000000000e+00.
  const auto number =
      lower.find_first_of("0123456789") == lower.npos ? std::nullopt : parse_number(lower);
  const auto alike = [&](const Species& kind) {
    return number ? parse_number(kind.name) == number
                  : lower_case(straightened(kind.name)) == lower;
  };
  if (std::ranges::count_if(species, alike) != 1) return std::nullopt;
  return std::ranges::find_if(species, alike) - species.begin();
}

std::optional<std::size_t> find_own_species(const std::string& name,
                                            const std::vector<Species>& own,
                                            const std::vector<Species>& species) {
  const auto s = find_species(name, species);
  const bool anothers = s && species[*s].name != name &&
                        std::ranges::count(own, species[*s].name, &Species::name) > 0;
  return anothers ? std::nullopt : s;
}

std::string unknown_species(std::string_view name, const std::vector<Species>& species) {
  std::vector<std::string> names;
  names.reserve(species.size());
  for (const Species& kind : species) names.push_back(kind.name);
  return fmt::format("the config has no species {}; {}", excerpt(name), suggestion(name, names));
}

ParticleTypes::ParticleTypes(const std::vector<Species>& species) {
  std::set<std::string> names;
  std::set<std::string> words;
  const auto fresh = [](std::string name, std::set<std::string>& taken) {
    while (!taken.insert(name).second) name += '_';
    return name;
  };
  for (const Species& kind : species) {
    std::vector<Site> unlike;
    std::vector<std::uint32_t>& types = of_ends.emplace_back();
    for (Site site : kind.sites()) {
      site.position = {};
      const auto found = static_cast<std::size_t>(std::ranges::find(unlike, site) - unlike.begin());
      if (found == unlike.size()) unlike.push_back(site);
      types.push_back(static_cast<std::uint32_t>(all.size() + found));
    }
    for (std::size_t k = 0; k < unlike.size(); ++k) {
      const auto [position, radius, mass] = unlike[k];
      const std::string name =
          fresh(unlike.size() == 1 ? kind.name : fmt::format("{}_{}", kind.name, k + 1), names);
      all.push_back({name, fresh(plain_word(name), words), radius, mass,
                     kind.ends() == 1 ? kind.inertia() : 0.4 * mass * radius * radius,
                     of_ends.size() - 1});
    }
  }
}

std::string gas_word(std::string_view text) {
  std::string word;
  for (const char letter : text) {
    const bool plain = is_word_letter(letter) || letter == '.' || letter == '-';
    word +=
        plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return word;
}

}  // namespace rotorgas
