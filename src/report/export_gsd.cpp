// GSD: file layer 2.0, with HOOMD's schema 1.4. A header points to an index of named chunks, and a
// chunk that a frame lacks is taken from the first frame.

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "report/export.hpp"

namespace rotorgas {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T>
std::string_view raw_bytes(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

class GsdWriter {
 public:
  explicit GsdWriter(DerivedFile& file) : file_(file) {
    file.write(std::string(sizeof(Header), '\0'));
  }

  template <class T>
  void add(const std::string& name, const std::vector<T>& values, std::uint32_t columns = 1) {
    if (values.empty()) return;
    const auto id = std::ranges::find(names_, name) - names_.begin();
    if (id == std::ssize(names_)) names_.push_back(name);
    // 1 to 4 are the unsigned integers by size, 5 to 8 the signed ones, 9 and 10 the floats.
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
                      [](const Entry& entry) { return std::pair(entry.frame, entry.id); });
    index_.emplace_back();  // marks the end
    Header header{.index_at = file_.size(), .index_entries = index_.size()};
    file_.write(raw_bytes<Entry>(index_));
    std::string names;
    for (const std::string& name : names_) names.append(name).push_back('\0');
    header.names_at = file_.size();
    header.name_blocks = names.size() / 64 + 1;
    names.resize(64 * header.name_blocks);
    file_.write(names);
    std::ranges::copy(derived_mark, header.application.begin());
    file_.rewrite_start(raw_bytes<Header>({&header, 1}));
  }

 private:
  struct Header {
    std::uint64_t magic = 0x65DF65DF65DF65DF;
    std::uint64_t index_at = 0;
    std::uint64_t index_entries = 0;
    std::uint64_t names_at = 0;
    std::uint64_t name_blocks = 0;
    std::uint32_t schema_version = 1U << 16U | 4U;
    std::uint32_t file_version = 2U << 16U;
    std::array<char, 64> application{};
    std::array<char, 64> schema{"hoomd"};
    std::array<char, 80> reserved{};
  };
  struct Entry {
    std::uint64_t frame = 0;
    std::uint64_t rows = 0;
    std::uint64_t at = 0;
    std::uint32_t columns = 0;
    std::uint16_t id = 0;
    std::uint8_t type = 0;
    std::uint8_t flags = 0;
  };
  static_assert(sizeof(Header) == 256 && sizeof(Entry) == 32);

  DerivedFile& file_;
  std::vector<std::string> names_;
  std::vector<Entry> index_;
  std::uint64_t frame_ = 0;
};

void add_topology(const ParticleRun& run, GsdWriter& gsd) {
  std::vector<std::string> names;
  names.reserve(run.types.size());
  for (const ParticleType& type : run.types) names.push_back(type.name);
  std::vector<std::uint32_t> types;
  std::vector<float> diameters;
  std::vector<float> masses;
  for (const Particle& particle : run.particles) {
    types.push_back(particle.type);
    diameters.push_back(static_cast<float>(2 * run.types[particle.type].radius));
    masses.push_back(static_cast<float>(run.types[particle.type].mass));
  }
  gsd.add_texts("particles/types", names);
  gsd.add("particles/typeid", types);
  gsd.add("particles/diameter", diameters);
  gsd.add("particles/mass", masses);
  if (run.bonds.empty()) return;
  std::vector<std::uint32_t> ends;
  for (const auto& bond : run.bonds) ends.insert(ends.end(), bond.begin(), bond.end());
  gsd.add<std::uint32_t>("bonds/N", {static_cast<std::uint32_t>(run.bonds.size())});
  gsd.add_texts("bonds/types", {"rod"});
  gsd.add("bonds/typeid", std::vector<std::uint32_t>(run.bonds.size()));
  gsd.add("bonds/group", ends, 2);
}

}  // namespace

void write_gsd(const ParticleRun& run, DerivedFile& file) {
  if (run.unwrap)
    throw InputError("--unwrap is for XYZ; GSD keeps particles in the box, with their images");
  const Box& box = run.physics.box;
  GsdWriter gsd(file);
  for (const std::size_t index : run.frames) {
    const ParticleFrame frame = run.read(index);
    std::vector<float> positions;
    std::vector<float> velocities;
    std::vector<std::int32_t> images;
    for (std::size_t p = 0; p < run.particles.size(); ++p) {
      for (std::size_t k = 0; k < 3; ++k) {
        // HOOMD's box is centred on the origin, and holds every particle.
        const double x = frame.positions[p][k];
        const double turns = box.periodic[k] ? std::floor(x / box.size[k]) : 0;
        const float top = std::nextafter(static_cast<float>(box.size[k] / 2), 0.0F);
        positions.push_back(std::min(static_cast<float>(x - (turns + 0.5) * box.size[k]), top));
        images.push_back(
            static_cast<std::int32_t>(frame.images[p][k] + static_cast<std::int64_t>(turns)));
        velocities.push_back(static_cast<float>(frame.velocities[p][k]));
      }
    }
    const auto side = [&](std::size_t k) { return static_cast<float>(box.size[k]); };
    gsd.add<std::uint64_t>("configuration/step", {index});
    gsd.add<float>("configuration/box", {side(0), side(1), side(2), 0, 0, 0});
    gsd.add<std::uint32_t>("particles/N", {static_cast<std::uint32_t>(run.particles.size())});
    gsd.add("particles/position", positions, 3);
    gsd.add("particles/velocity", velocities, 3);
    gsd.add("particles/image", images, 3);
    gsd.add<double>("log/time", {frame.time});
    if (index == run.frames[0]) add_topology(run, gsd);
    gsd.end_frame();
  }
  gsd.finish();
}

}  // namespace rotorgas
