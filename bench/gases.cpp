#include "gases.hpp"

#include <fmt/format.h>

#include <numbers>
#include <string>

namespace rotorgas::bench {

Config gas(std::string_view kind, double packing, std::size_t bodies, double time) {
  const auto rotors = [](std::size_t count, std::string_view ends) {
    return fmt::format("[species.rotor]\nshape = 'rotor'\ncount = {}\nend_mass = 1\nends = '{}'\n",
                       count, ends);
  };
  const auto spheres = [](std::string_view name, std::size_t count, double radius, double mass) {
    return fmt::format("[species.{}]\nshape = 'sphere'\ncount = {}\nradius = {}\nmass = {}\n", name,
                       count, radius, mass);
  };
  std::string box = fmt::format("packing_fraction = {}", packing);
  std::string text = rotors(bodies / 2, "solid") + spheres("sphere", bodies / 2, 0.5, 1);
  if (kind == "rotors") {
    text = rotors(bodies, "point");
  } else if (kind == "spheres") {
    text = spheres("sphere", bodies, 0.5, 1);
  } else if (kind == "rough") {
    text += "[impact]\nlaw = 'rough'\n";
  } else if (kind == "clustered") {
    text += "[impact]\nrestitution = 0.7\n";
  } else if (kind == "size_ratio") {
    text =
        spheres("large", bodies / 1000, 5, 1000) + spheres("small", bodies - bodies / 1000, 0.5, 1);
  } else if (kind == "mass_ratio") {
    text = spheres("heavy", bodies / 2, 0.5, 1000) + spheres("light", bodies / 2, 0.5, 1);
  } else if (kind == "thin_box") {
    const double volume = static_cast<double>(bodies) * std::numbers::pi / 4 / packing;
    box = fmt::format("size = [6, 6, {}]", volume / 36);
  }
  return parse_config(fmt::format("{}[box]\n{}\nboundary = '{}'\n[run]\ntime = {}\n", text, box,
                                  kind == "walled" ? "wall" : "periodic", time));
}

}  // namespace rotorgas::bench
