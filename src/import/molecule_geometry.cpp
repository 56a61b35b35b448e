#include "import/molecule_geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "input/text.hpp"

namespace rotorgas {
namespace {

/// A bend below this is taken for the rounding of a file, in which a line is never quite straight.
constexpr double least_bend = 1e-3;

/// From one particle to another, as their images have it.
Vec3 arm_by_images(const Snapshot& snapshot, const Atom& from, const Atom& to) {
  Vec3 arm = to.position - from.position;
  const Vec3 size = snapshot.box.size.value_or(Vec3{});
  const auto boxes = [&](std::size_t k) {
    return static_cast<double>(to.image[k] - from.image[k]);
  };
  for (std::size_t k = 0; k < 3; ++k) arm[k] += boxes(k) * size[k];
  arm.x += boxes(1) * snapshot.box.shear_offset.value_or(0);
  return arm;
}

/// The same, to the nearest image.
Vec3 nearest_arm(const Snapshot& snapshot, const Atom& from, const Atom& to) {
  Vec3 arm = to.position - from.position;
  const Vec3 size = snapshot.box.size.value_or(Vec3{});
  for (const std::size_t k : {1, 0, 2}) {
    if (size[k] == 0 || (snapshot.box.periodic && !(*snapshot.box.periodic)[k])) continue;
    const double boxes = std::round(arm[k] / size[k]);
    arm[k] -= size[k] * boxes;
    if (k == 1) arm.x -= snapshot.box.shear_offset.value_or(0) * boxes;
  }
  return arm;
}

using ArmRule = Vec3 (*)(const Snapshot&, const Atom&, const Atom&);

/// From the central particle, or else from the first end to the next, and on along the molecule.
std::vector<Site> whole_molecule(const Snapshot& snapshot, const Molecule& molecule, ArmRule arm) {
  std::vector<Site> sites(molecule.ends.size());
  for (std::size_t e = 0; e < sites.size(); ++e) {
    if (molecule.central != nullptr) {
      sites[e].position = arm(snapshot, *molecule.central, *molecule.ends[e]);
    } else if (e > 0) {
      sites[e].position =
          sites[e - 1].position + arm(snapshot, *molecule.ends[e - 1], *molecule.ends[e]);
    }
  }
  for (Site& site : sites) site.position = site.position / molecule.scale;
  return sites;
}

struct MeanPlaces {
  std::vector<Vec3> places;
  double spread = 0;  ///< the furthest that a molecule has a sphere from where the first has it
};

MeanPlaces measure_places(const Snapshot& snapshot, const std::vector<Molecule*>& molecules,
                          bool flat, ArmRule arm) {
  const SiteFrame frame(whole_molecule(snapshot, *molecules[0], arm), least_bend);
  std::vector<Vec3> first;
  MeanPlaces mean{std::vector<Vec3>(frame.sites.size())};
  for (const Molecule* molecule : molecules) {
    const std::vector<Site> sites = whole_molecule(snapshot, *molecule, arm);
    Axes axes;
    if (molecule->central != nullptr) {
      axes = Axes::of(molecule->central->orientation);
    } else if (const Vec3 along = sites[frame.far].position; norm(along) > 0) {
      axes = triad(along, flat ? cross({0, 0, 1}, along) : sites[frame.aside].position);
    }
    for (std::size_t e = 0; e < sites.size(); ++e) {
      const Vec3 place = axes.to_body(sites[e].position);
      if (first.size() == e) first.push_back(place);
      mean.places[e] += (place - first[e]) / static_cast<double>(molecules.size());
      mean.spread = std::max(mean.spread, norm(place - first[e]));
    }
  }
  for (std::size_t e = 0; e < first.size(); ++e) mean.places[e] += first[e];
  return mean;
}

/// A number within `slack` of `value` that has too few digits to be there by chance, or else
/// `value`.
double rounded_if_plain(double value, double slack) {
  if (std::abs(value) <= slack) return 0;
  double unit = std::abs(value);  // of the last digit, at most
  for (int digits = 1; unit > 300 * slack && digits < 17; ++digits, unit /= 10) {
    const double rounded = parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
    if (std::abs(rounded - value) <= slack) return rounded;
  }
  return value;
}

}  // namespace

Vec3 arm_between(const Snapshot& snapshot, const Atom& from, const Atom& to, double expected) {
  const Vec3 by_images = arm_by_images(snapshot, from, to);
  const Vec3 nearest = nearest_arm(snapshot, from, to);
  const auto misfit = [&](Vec3 arm) { return std::abs(norm(arm) - expected); };
  return misfit(by_images) <= std::max(misfit(nearest), 1e-3 * expected) ? by_images : nearest;
}

Axes triad(Vec3 along, Vec3 aside) {
  const Vec3 first = normalized(along);
  const Vec3 across = cross(first, aside);
  const Vec3 third = norm(across) > 0 ? normalized(across) : perpendicular(first);
  return {first, cross(third, first), third};
}

SiteFrame::SiteFrame(std::vector<Site> spheres, double straight) : sites(std::move(spheres)) {
  const auto area = [&](std::size_t e) { return norm(cross(arm(far), arm(e))); };
  for (std::size_t e = 0; e < sites.size(); ++e) {
    if (norm(arm(e)) > norm(arm(far))) far = e;
  }
  for (std::size_t e = 0; e < sites.size(); ++e) {
    if (area(e) > area(aside)) aside = e;
  }
  if (area(aside) < straight * dot(arm(far), arm(far))) aside = 0;
}

std::vector<std::size_t> matching_order(
    const std::vector<Vec3>& found, const std::vector<Site>& wanted,
    const std::function<bool(std::size_t, std::size_t)>& suits) {
  const std::size_t count = wanted.size();
  const SiteFrame frame(wanted);
  const double slack = 2e-3 * norm(frame.arm(frame.far));
  std::vector<std::size_t> order;
  const auto fits = [&](std::size_t candidate) {
    const std::size_t next = order.size();
    for (std::size_t e = 0; e < next; ++e) {
      const double distance = norm(wanted[next].position - wanted[e].position);
      if (order[e] == candidate ||
          std::abs(norm(found[candidate] - found[order[e]]) - distance) > slack) {
        return false;
      }
    }
    return suits(candidate, next);
  };
  const auto is_mirrored = [&] {
    const auto arm = [&](std::size_t e) { return found[order[e]] - found[order[0]]; };
    const Vec3 normal = triad(arm(frame.far), arm(frame.aside)).z;
    for (std::size_t e = 0; e < count && frame.aside != 0; ++e) {
      if (std::abs(dot(arm(e), normal) - dot(frame.arm(e), frame.axes().z)) > 10 * slack)
        return true;
    }
    return false;
  };
  int tries = 200'000;  // a shape of many symmetries has many near matches
  const std::function<bool()> extend = [&] {
    if (order.size() == count) return !is_mirrored();
    for (std::size_t k = 0; k < count && tries-- > 0; ++k) {
      const std::size_t candidate = (order.size() + k) % count;
      if (!fits(candidate)) continue;
      order.push_back(candidate);
      if (extend()) return true;
      order.pop_back();
    }
    return false;
  };
  extend();
  return order;
}

std::vector<Vec3> mean_places(const Snapshot& snapshot, const std::vector<Molecule*>& molecules,
                              bool flat) {
  // Images are right if they make the molecules as alike as the nearest images do.
  MeanPlaces mean = measure_places(snapshot, molecules, flat, nearest_arm);
  if (snapshot.has_images) {
    MeanPlaces other = measure_places(snapshot, molecules, flat, arm_by_images);
    if (other.spread <= 2 * mean.spread) mean = std::move(other);
  }
  double length = 0;
  for (const Vec3 place : mean.places) length = std::max(length, norm(place));
  const double slack = std::clamp(std::max(mean.spread / 2, snapshot.place_precision / 4),
                                  1e-14 * length, 1e-4 * length);
  std::vector<Site> sites;
  for (Vec3& place : mean.places) {
    for (std::size_t k = 0; k < 3; ++k) place[k] = rounded_if_plain(place[k], slack);
    sites.push_back({place});
  }
  const SiteFrame frame(sites, least_bend);
  if (frame.aside != 0 || frame.far == 0) return mean.places;
  const Vec3 line = normalized(frame.arm(frame.far));
  for (std::size_t e = 1; e < sites.size(); ++e) {
    mean.places[e] -= frame.arm(e) - line * dot(frame.arm(e), line);
  }
  return mean.places;
}

}  // namespace rotorgas
