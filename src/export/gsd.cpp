// GSD: file layer 2.0, with HOOMD's schema 1.4. A header points to an index of named chunks, and a
// chunk that a frame lacks is taken from the first frame.

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "export/format.hpp"
#include "import/gsd_layout.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas {
namespace {

template <class T>
std::string_view raw_bytes(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

class GsdWriter {
 public:
  explicit GsdWriter(DerivedFile& file) : file_(file) {
    file.write(std::string(sizeof(GsdHeader), '\0'));
  }

  template <class T>
  void add(const std::string& name, const std::vector<T>& values, std::uint32_t columns = 1) {
    if (values.empty()) return;
    const auto id = std::ranges::find(names_, name) - names_.begin();
    if (id == std::ssize(names_)) names_.push_back(name);
    const int type = std::bit_width(sizeof(T)) + (std::is_floating_point_v<T> ? 6
                                                  : std::is_signed_v<T>       ? 4
                                                                              : 0);
    index_.push_back({frame_, values.size() / columns, file_.size(), columns,
                      static_cast<std::uint16_t>(id), static_cast<std::uint8_t>(type)});
    file_.write(raw_bytes<T>(values));
  }

  /// As rows of equal length, padded with zeros.
  void add_texts(const std::string& name, const std::vector<std::string>& texts) {
    std::size_t width = 1;
    for (const std::string& text : texts) width = std::max(width, text.size() + 1);
    std::vector<std::int8_t> rows(texts.size() * width);
    for (std::size_t k = 0; k < texts.size(); ++k) std::ranges::copy(texts[k], &rows[k * width]);
    add(name, rows, width);
  }

  void end_frame() { ++frame_; }

  void finish() {
    std::ranges::sort(index_, {},
                      [](const GsdEntry& entry) { return std::pair(entry.frame, entry.id); });
    index_.emplace_back();  // marks the end
    GsdHeader header{.index_at = file_.size(), .index_entries = index_.size()};
    file_.write(raw_bytes<GsdEntry>(index_));
    std::string names;
    for (const std::string& name : names_) names.append(name).push_back('\0');
    header.names_at = file_.size();
    header.name_blocks = names.size() / 64 + 1;
    names.resize(64 * header.name_blocks);
    file_.write(names);
    std::ranges::copy(std::string(derived_mark).append(" ").append(derived_seal),
                      header.application.begin());
    file_.rewrite_start(raw_bytes<GsdHeader>({&header, 1}));
  }

 private:
  DerivedFile& file_;
  std::vector<std::string> names_;
  std::vector<GsdEntry> index_;
  std::uint64_t frame_ = 0;
};

void add_topology(const ParticleRun& run, GsdWriter& gsd) {
  std::vector<std::string> names;
  names.reserve(run.types.size());
  for (const ParticleType& type : run.types) names.push_back(type.name);
  std::vector<std::uint32_t> types;
  std::vector<float> diameters;
  std::vector<float> masses;
  std::vector<float> moments;
  for (const Particle& particle : run.particles) {
    types.push_back(particle.type);
    diameters.push_back(static_cast<float>(2 * particle.radius));
    masses.push_back(static_cast<float>(particle.mass));
    moments.insert(moments.end(), 3, static_cast<float>(particle.inertia));
  }
  gsd.add_texts("particles/types", names);
  gsd.add("particles/typeid", types);
  gsd.add("particles/diameter", diameters);
  gsd.add("particles/mass", masses);
  gsd.add("particles/moment_inertia", moments, 3);
  if (run.bonds.empty()) return;
  std::vector<std::uint32_t> ends;
  for (const auto& bond : run.bonds) ends.insert(ends.end(), bond.begin(), bond.end());
  gsd.add<std::uint32_t>("bonds/N", {static_cast<std::uint32_t>(run.bonds.size())});
  gsd.add_texts("bonds/types", {"rod"});
  gsd.add("bonds/typeid", std::vector<std::uint32_t>(run.bonds.size()));
  gsd.add("bonds/group", ends, 2);
}

/// The schema has no place for what holds a particle, so that goes into the log.
void add_holds(const ParticleRun& run, GsdWriter& gsd) {
  const bool any_fixed = run.physics.has_fixed_bodies();
  const bool any_axle = run.physics.has_axles();
  std::vector<std::uint8_t> fixed;
  std::vector<float> axles;
  for (const Particle& particle : run.particles) {
    if (any_fixed) fixed.push_back(particle.fixed ? 1 : 0);
    for (std::size_t k = 0; k < 3 && any_axle; ++k)
      axles.push_back(static_cast<float>(particle.axle[k]));
  }
  gsd.add("log/particles/fixed", fixed);
  gsd.add("log/particles/axle", axles, 3);
}

/// The curved wall is about the origin, as the box is.
void add_container(const ParticleFrame& frame, GsdWriter& gsd) {
  if (!frame.box.round()) return;
  gsd.add<double>("log/container/radius", {frame.wall_radius});
  gsd.add<std::uint8_t>("log/container/curved_axes",
                        {1, 1, static_cast<std::uint8_t>(frame.box.curves(2))});
}

/// A capsule's bond is as wide as its caps, which completes its shape. Other bonds are thin.
std::vector<float> bond_widths(const Physics& physics) {
  std::vector<float> widths;
  if (std::ranges::none_of(physics.species, &Shape::swept, &Species::shape)) return widths;
  for (const Species& kind : physics.species) {
    const double width = (kind.shape->swept ? 2 : 0.4) * kind.smallest_radius();
    for (std::size_t k = 0; k < kind.count; ++k) {
      widths.insert(widths.end(), kind.ends() - 1, static_cast<float>(width * kind.scale(k)));
    }
  }
  return widths;
}

/// HOOMD's box is centred on the origin, and holds every particle along a periodic axis. Under
/// shear it leans. Returns whether its images fit in 32 bits.
bool add_particle(const Box& box, const ParticleFrame& frame, std::size_t p,
                  std::vector<float>& positions, std::vector<float>& velocities,
                  std::vector<std::int32_t>& images) {
  const double lean = frame.slide / box.size.y;
  Vec3 place = frame.positions[p];
  place.x -= lean * (place.y - box.size.y / 2);
  Vec3 velocity = frame.velocities[p];
  bool fits = true;
  for (std::size_t k = 0; k < 3; ++k) {
    const double turns = box.periodic[k] ? std::floor(place[k] / box.size[k]) : 0;
    const float top = std::nextafter(static_cast<float>(box.size[k] / 2), 0.0F);
    if (k < box.dimensions) place[k] -= (turns + 0.5) * box.size[k];
    if (box.periodic[k]) place[k] = std::min(place[k], static_cast<double>(top));
    const std::int64_t image = frame.images[p][k] + static_cast<std::int64_t>(turns);
    images.push_back(static_cast<std::int32_t>(image));
    fits = fits && images.back() == image;
    if (k == 1) velocity.x -= turns * box.shear_rate * box.size.y;
  }
  place.x += lean * place.y;
  for (std::size_t k = 0; k < 3; ++k) {
    positions.push_back(static_cast<float>(place[k]));
    velocities.push_back(static_cast<float>(velocity[k]));
  }
  return fits;
}

void write_gsd(const ParticleRun& run, DerivedFile& file) {
  if (run.unwrap) {
    throw Advised<InputError>(
        {Remedy::unwrap, " is for XYZ; GSD keeps particles in the box, with their images"});
  }
  GsdWriter gsd(file);
  bool images_wrap = false;
  bool leans = false;
  for (const std::size_t index : run.frames) {
    const ParticleFrame frame = run.read(index);
    const Box& box = frame.box;
    leans = leans || box.sheared();
    std::vector<float> positions;
    std::vector<float> velocities;
    std::vector<std::int32_t> images;
    std::vector<float> spins;
    std::vector<float> orientations;
    for (std::size_t p = 0; p < run.particles.size(); ++p) {
      if (!add_particle(box, frame, p, positions, velocities, images)) images_wrap = true;
      // The quaternion of an angular momentum L is 2 (0, L) q, for the orientation q.
      const Vec3 spin = frame.angular_velocities[p] * (2 * run.particles[p].inertia);
      const Quaternion turn = frame.orientations[p];
      const Vec3 q{turn[1], turn[2], turn[3]};
      const Vec3 rest = spin * turn[0] + cross(spin, q);
      for (const double part : {0 - dot(spin, q), rest.x, rest.y, rest.z})
        spins.push_back(static_cast<float>(part));
      for (const double part : turn) orientations.push_back(static_cast<float>(part));
    }
    const auto side = [&](std::size_t k) {
      return k < box.dimensions ? static_cast<float>(box.size[k]) : 0;
    };
    gsd.add<std::uint64_t>("configuration/step", {index});
    if (box.flat()) gsd.add<std::uint8_t>("configuration/dimensions", {2});
    gsd.add<float>("configuration/box",
                   {side(0), side(1), side(2), static_cast<float>(frame.slide / box.size.y), 0, 0});
    gsd.add<std::uint32_t>("particles/N", {static_cast<std::uint32_t>(run.particles.size())});
    gsd.add("particles/position", positions, 3);
    gsd.add("particles/velocity", velocities, 3);
    gsd.add("particles/angmom", spins, 4);
    if (run.needs_orientations()) gsd.add("particles/orientation", orientations, 4);
    gsd.add("particles/image", images, 3);
    gsd.add<double>("log/time", {frame.time});
    add_container(frame, gsd);
    if (index == run.frames[0]) {
      add_topology(run, gsd);
      add_holds(run, gsd);
      gsd.add("log/bonds/Width", bond_widths(run.physics));
    }
    if (index == run.frames.back()) gsd.add_texts(std::string(gas_field), {run.gas()});
    gsd.end_frame();
  }
  gsd.finish();
  if (leans) {
    run.warnings.emplace_back(
        "MDAnalysis misreads the tilted box of a GSD file; give it the run's own file, with a PSF");
  }
  if (images_wrap) {
    run.warnings.emplace_back(
        "some images are past the 32 bits of GSD and have wrapped around, so "
        "unwrapped positions from this file are wrong; CSV and XYZ hold them");
  }
}

}  // namespace

ExportFormat gsd_format() { return {.extensions = {".gsd"}, .write = write_gsd}; }

}  // namespace rotorgas
