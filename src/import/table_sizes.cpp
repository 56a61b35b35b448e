#include "import/table_sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "import/species_draft.hpp"
#include "input/text.hpp"

namespace rotorgas {

void TableSizes::add(const Site& size, double scale, int line) {
  radii_.push_back(size.radius);
  masses_.push_back(size.mass);
  scales_.push_back(scale);
  lines_.push_back(line);
}

Site TableSizes::divide_out(const PartSpecies& stated, const Species* own, bool flat) {
  if (std::ranges::count(scales_, 1) == std::ssize(scales_)) {
    unit_ = unit_radius(radii_, stated, own);
    if (!unit_) return {{}, radii_[0], masses_[0]};
    for (std::size_t i = 0; i < scales_.size(); ++i) scales_[i] = radii_[i] / *unit_;
  }
  const Sizes& rule = rule_.emplace(scales_, masses_, flat).sizes;
  for (std::size_t i = 0; i < scales_.size(); ++i) {
    radii_[i] = unit_.value_or(radii_[i] / scales_[i]);
    masses_[i] /= rule.mass_factor(scales_[i]);
  }
  return {{}, radii_[0], masses_[0]};
}

int TableSizes::other_line(const std::vector<double>& values) const {
  const auto same = rule_ ? alike_but_for_scale : about_equal;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!same(values[0], values[i])) return lines_[i];
  }
  return 0;
}

void TableSizes::check(const std::string& name, const PartSpecies& stated, bool flat,
                       Diagnostics& diagnostics) const {
  const int other_radius = other_line(radii_);
  const int other_mass = other_line(masses_);
  const std::string first = fmt::format("line {}", lines_[0]);
  if (other_radius > 0 && !stated.has_radii) {
    diagnostics.error({other_radius}, "",
                      fmt::format("the radius over the scale is not the same here as in {}; give "
                                  "every body of the species {} a radius, or a scale, or both in "
                                  "proportion",
                                  first, excerpt(name)));
  } else if (other_mass > 0 && !stated.has_masses) {
    diagnostics.error({other_mass}, "", "this body " + mass_refusal(first, name, flat));
  }
  if ((stated.has_radii &&
       (other_radius > 0 || contradicts(radii_[0], stated.kind.largest_radius()))) ||
      (stated.has_masses && (other_mass > 0 || contradicts(masses_[0], stated.kind.mass())))) {
    diagnostics.warn({lines_[0]}, "",
                     fmt::format("the table has another radius or mass than the species {}; "
                                 "those of the config hold",
                                 excerpt(name)));
  }
}

void TableSizes::give_mass_rule(PartSpecies& found) const {
  if (rule_) rule_->give_to(found);
}

}  // namespace rotorgas
