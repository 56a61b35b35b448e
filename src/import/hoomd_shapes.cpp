#include <nlohmann/json.hpp>

#include "import/snapshot.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

std::vector<Site> spheres_at(const nlohmann::json& points, double radius) {
  std::vector<Site> spheres;
  for (const auto& point : points) {
    const double z = point.size() > 2 ? point.at(2).get<double>() : 0;
    spheres.push_back({{point.at(0).get<double>(), point.at(1).get<double>(), z}, radius});
  }
  return spheres;
}

ParticleShape shape_of(const nlohmann::json& entry) {
  const auto type = entry.at("type").get<std::string>();
  if (type == "Sphere") return {{{{}, entry.at("diameter").get<double>() / 2}}};
  if (type == "Ellipsoid" && entry.at("a") == entry.at("b") && entry.at("b") == entry.at("c")) {
    return {{{{}, entry.at("a").get<double>()}}};
  }
  if (type == "SphereUnion") {
    std::vector<Site> spheres = spheres_at(entry.at("centers"), 0);
    for (std::size_t k = 0; k < spheres.size(); ++k) {
      spheres[k].radius = entry.at("diameters").at(k).get<double>() / 2;
    }
    return {spheres};
  }
  // A rounded polyhedron of two vertices is a capsule, and one of a single vertex a sphere.
  if ((type == "ConvexPolyhedron" || type == "Polygon") && entry.at("vertices").size() <= 2) {
    const double radius = entry.value("rounding_radius", 0.0);
    std::vector<Site> caps = spheres_at(entry.at("vertices"), radius);
    if (caps.empty()) caps.push_back({{}, radius});
    if (radius > 0) return {caps, caps.size() == 2};
  }
  return {.foreign = "the shape " + excerpt(type)};
}

}  // namespace

ParticleShape hoomd_shape(const std::string& text) {
  if (trimmed(text).empty()) return {};
  try {
    const auto entry = nlohmann::json::parse(text);
    return entry.empty() ? ParticleShape{} : shape_of(entry);
  } catch (const nlohmann::json::exception&) {
    return {.foreign = "an entry of type_shapes that cannot be read"};
  }
}

}  // namespace rotorgas
