#include "import/body_sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "import/species_draft.hpp"
#include "input/document.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

constexpr double scaled_rounding = 1e-3;

/// The body whose mass is furthest from what `rule` makes of the first's, and by what share.
std::pair<double, std::size_t> worst_mass(const Sizes& rule, std::span<const double> scales,
                                          std::span<const double> masses) {
  const double unit = masses[0] / rule.mass_factor(scales[0]);
  std::pair<double, std::size_t> worst;
  for (std::size_t i = 0; i < masses.size(); ++i) {
    const double own = masses[i] / rule.mass_factor(scales[i]);
    const double share = own == unit ? 0 : std::abs(own - unit) / std::max(own, unit);
    if (share > worst.first) worst = {share, i};
  }
  return worst;
}

}  // namespace

std::optional<double> unit_radius(std::span<const double> radii, const PartSpecies& stated,
                                  const Species* own) {
  const auto [least, greatest] = std::ranges::minmax(radii);
  if (!(least > 0) || about_equal(least, greatest)) return std::nullopt;
  if (own != nullptr) return own->largest_radius();
  if (!stated.has_radii) {
    return std::accumulate(radii.begin(), radii.end(), 0.0) / static_cast<double>(radii.size());
  }
  return stated.has_sizes ? std::optional(stated.kind.largest_radius()) : std::nullopt;
}

bool alike_but_for_scale(double a, double b) {
  return std::abs(a - b) <= scaled_rounding * std::max(a, b);
}

MassRule::MassRule(std::span<const double> scales, std::span<const double> masses, bool flat)
    : sizes({}, false, flat ? 2 : 3) {
  const Sizes equal({}, true, sizes.volume_power);
  const auto by_volume = worst_mass(sizes, scales, masses);
  const auto by_count = worst_mass(equal, scales, masses);
  if (std::min(by_volume, by_count).first > scaled_rounding) {
    misfit = std::min(by_volume, by_count).second;
    return;
  }
  known = by_volume.first != by_count.first;
  if (by_count.first < by_volume.first) sizes = equal;
}

void MassRule::give_to(PartSpecies& found) const {
  std::shared_ptr<const Sizes>& own = found.kind.sizes;
  if (!known || (own && own->spread.equal_mass == sizes.spread.equal_mass)) return;
  own = std::make_shared<Sizes>(sizes);
}

std::string mass_refusal(const std::string& first, const std::string& species, bool flat) {
  return fmt::format(
      "has a mass that is neither that of {} nor in proportion to its {}, as those of one species "
      "must be; give each material a type of its own, or state a mass in [species.{}]",
      first, flat ? "area" : "volume", key_text(species));
}

}  // namespace rotorgas
