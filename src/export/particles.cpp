#include "export/particles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/reading.hpp"
#include "input/text.hpp"
#include "model/drives/drive.hpp"
#include "rotorgas/config/config.hpp"
#include "rotorgas/model/remedies.hpp"
#include "storage/frames.hpp"
#include "storage/sized_frame.hpp"

namespace rotorgas {
namespace {

std::vector<std::size_t> chosen_frames(const std::string& choice, std::size_t frame_count) {
  const auto count = static_cast<double>(frame_count);
  const std::string word = lower_case(choice);
  const std::vector<std::string_view> parts = split(word == "all"     ? ":"
                                                    : word == "first" ? "0"
                                                    : word == "last"  ? "-1"
                                                                      : std::string_view(word),
                                                    ':');
  const auto part = [&](std::size_t k, double fallback) {
    if (k >= parts.size() || trimmed(parts[k]).empty()) return fallback;
    const double value = parse_number(parts[k]).value_or(0.5);
    if (!std::isfinite(value) || value != std::floor(value) || (k == 2 && value < 1) ||
        parts.size() > 3) {
      throw Advised<InputError>(
          {Remedy::frames,
           " must be an index such as 0 or -1, or FIRST:STOP:STEP, not " + excerpt(choice)});
    }
    return value < 0 ? value + count : value;
  };
  const double first = part(0, 0);
  const auto index = [&](double value) {
    return static_cast<std::size_t>(std::clamp(value, 0.0, count));
  };
  const std::size_t stop = index(parts.size() == 1 ? first + 1 : part(1, count));
  const std::size_t step = std::max<std::size_t>(index(part(2, 1)), 1);
  std::vector<std::size_t> frames;
  for (std::size_t frame = index(first); frame < stop; frame += step) frames.push_back(frame);
  if (frames.empty()) {
    throw Advised<InputError>(
        {Remedy::frames,
         fmt::format(" {} chooses none of the run's {} frames", excerpt(choice), frame_count)});
  }
  return frames;
}

}  // namespace

ParticleRun::ParticleRun(const StoredRun& run, const ExportOptions& options)
    : config(parse_stored_config(run.config_text())),
      frames(chosen_frames(options.frames, run.frame_count())),
      unwrap(options.unwrap),
      run_(run) {
  ParticleTypes made(physics.species);
  types = std::move(made.all);
  std::uint32_t body = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const auto& own_bonds = kind.shape->bonds;
    for (std::size_t k = 0; k < kind.count; ++k, ++body) {
      const auto first = static_cast<std::uint32_t>(particles.size());
      const double scale = kind.scale(k);
      for (const std::uint32_t type : made.of_ends[s]) {
        particles.push_back({type, body, -1, types[type].radius * scale,
                             types[type].mass * kind.mass_factor(scale),
                             types[type].inertia * kind.inertia_factor(scale), kind.fixed,
                             kind.axle.value_or(Vec3{})});
      }
      for (const auto [one, other] : own_bonds) {
        bonds.push_back({first + one, first + other});
        particles[first + other].partner = first + one;
      }
      if (!own_bonds.empty()) particles[first].partner = first + own_bonds[0][1];
    }
  }
}

std::string ParticleRun::gas() const {
  Physics last = storage::gas_of_frame(config, run_, frames.back()).physics;
  for (Species& kind : last.species) {
    if (kind.sizes && kind.sizes->spread.kind == SizeSpread::Kind::given) kind.sizes.reset();
  }
  return gas_text(last);
}

bool ParticleRun::needs_orientations() const {
  return std::ranges::any_of(physics.species, &Shape::is_compound, &Species::shape);
}

BodyFrame ParticleRun::read_bodies(std::size_t frame) const {
  const double time = run_.read_rows("bodies/time", frame, 1).as<double>().at(0);
  const auto [gas, corner] = storage::gas_of_frame(config, run_, frame);
  BodyFrame result{time, gas.box, gas.box.shear_offset, sized_frame(run_, physics, frame)};
  if (gas.box.round()) result.wall_radius = gas.box.radius() + gas.walls[side_face].displacement(0);
  const bool own_box = storage::has_frame_boxes(run_);
  for (Body& body : result.bodies) {
    body.position -= corner;
    if (!own_box) body.image = leaning_image(physics.box, body.image, time);
  }
  return result;
}

ParticleFrame ParticleRun::read(std::size_t frame) const {
  const BodyFrame whole = read_bodies(frame);
  ParticleFrame result{
      .time = whole.time, .box = whole.box, .slide = whole.slide, .wall_radius = whole.wall_radius};
  for (const Body& body : whole.bodies) {
    const Species& kind = physics.species.at(body.species);
    const Quaternion orientation =
        kind.shape->is_compound() ? orientation_of(kind, body) : Quaternion{1, 0, 0, 0};
    for (int end = 0; end < kind.ends(); ++end) {
      result.orientations.push_back(orientation);
      result.positions.push_back(end_position(kind, body, end));
      result.velocities.push_back(body.velocity +
                                  cross(body.angular_velocity, end_offset(kind, body, end)));
      result.angular_velocities.push_back(body.angular_velocity);
      result.images.push_back(body.image);
    }
  }
  if (result.positions.size() != particles.size())
    throw InputError("the run's frames contradict its config");
  return result;
}

}  // namespace rotorgas
