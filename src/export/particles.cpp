#include "export/particles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "input/text.hpp"
#include "model/cluster.hpp"
#include "model/drive.hpp"
#include "rotorgas/config/config.hpp"
#include "rotorgas/model/remedies.hpp"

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

void add_type(std::vector<ParticleType>& types, std::string name, double radius, double mass) {
  while (std::ranges::count(types, name, &ParticleType::name) > 0) name += '_';
  std::string word = plain_word(name);
  while (std::ranges::count(types, word, &ParticleType::word) > 0) word += '_';
  types.push_back({std::move(name), std::move(word), radius, mass, 0.4 * mass * radius * radius});
}

}  // namespace

ParticleRun::ParticleRun(const StoredRun& run, const ExportOptions& options)
    : physics(parse_stored_config(run.config_text()).physics),
      frames(chosen_frames(options.frames, run.frame_count())),
      unwrap(options.unwrap),
      run_(run) {
  std::uint32_t body = 0;
  for (const Species& kind : physics.species) {
    // Ends of one radius and mass share a type.
    std::vector<Site> unlike;
    std::vector<std::uint32_t> type_of;
    for (Site site : kind.sites()) {
      site.position = {};
      const auto found = static_cast<std::size_t>(std::ranges::find(unlike, site) - unlike.begin());
      if (found == unlike.size()) unlike.push_back(site);
      type_of.push_back(static_cast<std::uint32_t>(types.size() + found));
    }
    for (std::size_t k = 0; k < unlike.size(); ++k) {
      add_type(types, unlike.size() == 1 ? kind.name : fmt::format("{}_{}", kind.name, k + 1),
               unlike[k].radius, unlike[k].mass);
    }
    if (kind.ends() == 1) types.back().inertia = kind.inertia();
    const auto own_bonds = bonds_of(kind);
    for (std::size_t k = 0; k < kind.count; ++k, ++body) {
      const auto first = static_cast<std::uint32_t>(particles.size());
      for (const std::uint32_t type : type_of) particles.push_back({type, body, -1});
      for (const auto [one, other] : own_bonds) {
        bonds.push_back({first + one, first + other});
        particles[first + other].partner = first + one;
      }
      if (!own_bonds.empty()) particles[first].partner = first + own_bonds[0][1];
    }
  }
}

ParticleFrame ParticleRun::read(std::size_t frame) const {
  ParticleFrame result{run_.read_rows("bodies/time", frame, 1).as<double>().at(0)};
  if (physics.box.sheared()) result.slide = physics.box.slide(result.time);
  for (const Body& body : run_.read_frame(frame)) {
    const Species& kind = physics.species.at(body.species);
    for (int end = 0; end < kind.ends(); ++end) {
      result.positions.push_back(end_position(kind, body, end));
      result.velocities.push_back(body.velocity +
                                  cross(body.angular_velocity, end_offset(kind, body, end)));
      result.angular_velocities.push_back(body.angular_velocity);
      result.images.push_back(leaning_image(physics.box, body.image, result.time));
    }
  }
  if (result.positions.size() != particles.size())
    throw InputError("the run's frames contradict its config");
  return result;
}

}  // namespace rotorgas
