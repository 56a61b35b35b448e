// A playback as page/scene.js reads it.

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/boundary.hpp"
#include "report/page_json.hpp"

namespace rotorgas {
namespace {

PageJson species_json(const Species& kind, std::size_t shown) {
  PageJson sites = PageJson::array();
  for (const auto& [place, radius, mass] : kind.sites()) {
    sites.push_back({{"place", {place.x, place.y, place.z}}, {"radius", radius}});
  }
  PageJson entry{{"name", kind.name},
                 {"shown", shown},
                 {"count", kind.count},
                 {"turns", kind.has_axis()},
                 {"capsule", kind.shape->swept && kind.ends() == 2},
                 {"reach", kind.reach()},
                 {"sites", std::move(sites)},
                 {"bonds", kind.shape->bonds}};
  if (kind.fixed) entry["fixed"] = true;
  if (const auto axle = kind.axle) entry["axle"] = {axle->x, axle->y, axle->z};
  for (std::size_t k = 0; kind.sizes && k < shown; ++k) entry["scales"].push_back(kind.scale(k));
  return entry;
}

/// `turned` is the angle by which the curved wall has turned when the stage starts.
PageJson drives_json(const PlayedStage& stage, double turned) {
  const Physics& physics = stage.config.physics;
  // The page draws every side of the box, and a periodic one stands still.
  std::array<Wall, face_names.size()> sides;
  for (const Boundary& wall : boundaries(physics)) sides[wall.index] = wall;
  PageJson walls = PageJson::array();
  for (const Wall& wall : sides) {
    walls.push_back({{"amplitude", wall.amplitude},
                     {"frequency", wall.frequency},
                     {"phase", wall.phase},
                     {"moves", wall.moves()}});
  }
  if (physics.box.round())
    walls[side_face].update(
        {{"turned", turned}, {"angularVelocity", sides[side_face].angular_velocity}});
  return {{"start", stage.start},
          {"sheared", physics.box.sheared()},
          {"resizes", physics.box.resizes()},
          {"walls", std::move(walls)}};
}

/// The least box that holds those of all frames.
FrameBox whole_box(const Physics& physics, const Playback& playback) {
  if (playback.clips.empty()) return {{}, physics.box.size};
  Vec3 low = playback.clips.front().frames.front().box.corner;
  Vec3 high = low;
  for (const Clip& clip : playback.clips) {
    for (const ClipFrame& frame : clip.frames) {
      for (std::size_t k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], frame.box.corner[k]);
        high[k] = std::max(high[k], frame.box.corner[k] + frame.box.size[k]);
      }
    }
  }
  return {low, high - low};
}

}  // namespace

PageJson playback_json(const std::vector<PlayedStage>& stages, const Playback& playback) {
  const Physics& physics = stages.front().config.physics;
  const auto numbers = [&](Vec3 v) { return PageJson{v.x, v.y, physics.box.flat() ? 0 : v.z}; };
  const FrameBox whole = whole_box(physics, playback);
  PageJson json{{"corner", numbers(whole.corner)},
                {"size", numbers(whole.size)},
                {"periodic", physics.box.periodic},
                {"directionBytes", playback.direction_bytes},
                {"clips", PageJson::array()}};
  if (const Box& box = physics.box; box.round())
    json["curved"] = {box.curves(0), box.curves(1), box.curves(2)};
  double turned = 0;
  for (const PlayedStage& stage : stages) {
    json["stages"].push_back(drives_json(stage, turned));
    turned += stage.time * stage.config.physics.walls[side_face].angular_velocity;
  }
  const FixedBodies& fixed = playback.fixed;
  if (!fixed.bodies.empty()) json["fixed"] = {{"time", fixed.time}, {"bodies", fixed.bodies}};
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    json["species"].push_back(species_json(physics.species[s], playback.shown[s]));
    if (s < fixed.spinning.size() && fixed.spinning[s]) json["species"].back()["spinning"] = true;
  }
  for (const Clip& clip : playback.clips) {
    PageJson frames = PageJson::array();
    for (const ClipFrame& frame : clip.frames) {
      PageJson entry{{"time", frame.time},
                     {"meanEnergy", frame.mean_energy},
                     {"bodies", frame.bodies},
                     {"counts", frame.counts}};
      if (frame.stage > 0) entry["stage"] = frame.stage;
      if (frame.box.corner != Vec3{}) entry["corner"] = numbers(frame.box.corner);
      if (frame.box.size != whole.size) entry["size"] = numbers(frame.box.size);
      frames.push_back(std::move(entry));
    }
    json["clips"].push_back(
        {{"name", clip.name}, {"smooth", clip.smooth}, {"frames", std::move(frames)}});
  }
  return json;
}

}  // namespace rotorgas
