// The frames that a page plays. Each body is packed as page/scene.js unpacks it:
//   3 x uint16  its centre, as a share of all that the walls enclose in their strokes
//   1 x uint8   128 + 16 log2(energy / mean energy)
// and any body but a sphere adds its axis, roll axis and spin, as 9 signed numbers of one byte or
// two. The spin is in units of three times that which the body would have with the mean energy.
// Fixed bodies are in no frame: see fixed_bodies.cpp.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/heat.hpp"
#include "model/stages.hpp"
#include "report/page_data.hpp"
#include "rotorgas/cost/cost.hpp"
#include "rotorgas/start/start.hpp"
#include "storage/frames.hpp"
#include "storage/sized_frame.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_shown_bodies = 10000;
constexpr std::size_t least_shown_axles = 2000;
constexpr std::size_t most_replayed_bodies = 100000;

double energy_in(EnergyMode mode, const Species& kind, const Body& body) {
  return (mode == EnergyMode::rotational ? 0 : translational_energy(kind, body)) +
         (mode == EnergyMode::translational ? 0 : rotational_energy(kind, body));
}

class FramePacker {
 public:
  FramePacker(const std::vector<PlayedStage>& stages, const Playback& playback)
      : stages_(stages), physics_(stages.front().config.physics), playback_(playback) {}

  double bytes_per_frame() const {
    double bytes = stages_.size() > 1 || physics_.box.resizes() ? 260 : 100;
    for (std::size_t s = 0; s < physics_.species.size(); ++s) {
      if (physics_.species[s].fixed) continue;
      const int each = 7 + (physics_.species[s].has_axis() ? 9 * playback_.direction_bytes : 0);
      bytes += 4.0 / 3 * each * static_cast<double>(playback_.shown[s]);
    }
    std::size_t most = 0;
    for (const PlayedStage& stage : stages_) {
      std::size_t counts = 0;
      for (const EnergyHistogram& histogram : stage.histograms) {
        const std::size_t count = physics_.species[histogram.species].count;
        counts += 3 + (5 + std::to_string(count).size()) * std::min(count, histogram.edges.size());
      }
      most = std::max(most, counts);
    }
    return bytes + static_cast<double>(most);
  }

  /// Fills in the bodies of a `frame` that has its time, its stage and its box.
  ClipFrame pack(ClipFrame frame, std::vector<Body> bodies) const {
    Physics now = stages_[frame.stage].config.physics;
    now.box.size = frame.box.size;
    const auto flow = imposed_flow(now);
    for (Body& body : bodies) {
      body.position -= frame.box.corner;
      if (flow && !physics_.species[body.species].held()) body.velocity -= flow(body.position);
    }
    const auto moving = static_cast<double>(physics_.moving_count());
    for (const Body& body : bodies) {
      frame.mean_energy +=
          energy_in(EnergyMode::total, physics_.species[body.species], body) / moving;
    }
    std::string bytes;
    std::size_t first = 0;
    for (std::size_t s = 0; s < physics_.species.size(); first += physics_.species[s++].count) {
      for (std::size_t i = 0; i < playback_.shown[s] && !physics_.species[s].fixed; ++i)
        pack_body(now, bodies[first + i], frame.mean_energy, bytes);
    }
    frame.bodies = base64(bytes);
    for (const EnergyHistogram& histogram : stages_[frame.stage].histograms)
      frame.counts.push_back(count(histogram, bodies));
    return frame;
  }

 private:
  void pack_body(const Physics& now, const Body& body, double mean_energy,
                 std::string& bytes) const {
    const auto put = [&](double value, double least, double most, int size) {
      const auto whole =
          static_cast<std::uint32_t>(std::lround(value > least ? std::min(value, most) : least));
      for (int k = 0; k < size; ++k) bytes += static_cast<char>(whole >> (8U * k));
    };
    const Species& kind = physics_.species[body.species];
    for (std::size_t k = 0; k < 3; ++k) {
      const auto [low, high] = wall_limits(now, k);
      put(65535 * (body.position[k] - low) / (high - low), 0, 65535, 2);
    }
    put(128 + 16 * std::log2(energy_in(EnergyMode::total, kind, body) / mean_energy), 0, 255, 1);
    if (!kind.has_axis()) return;
    const double inertia = kind.inertia() * kind.inertia_factor(body.scale);
    const double unit = mean_energy > 0 ? 3 * std::sqrt(2 * mean_energy / inertia) : 1;
    const Vec3 spin = body.angular_velocity / std::max(unit, norm(body.angular_velocity));
    const double top = playback_.direction_bytes == 1 ? 127 : 32767;
    for (const Vec3 vector : {body.axis, body.roll_axis, spin}) {
      for (std::size_t k = 0; k < 3; ++k)
        put(top * vector[k], -top, top, playback_.direction_bytes);
    }
  }

  std::vector<std::size_t> count(const EnergyHistogram& histogram,
                                 const std::vector<Body>& bodies) const {
    const Species& kind = physics_.species[histogram.species];
    const std::vector<double>& edges = histogram.edges;
    std::vector<std::size_t> counts(edges.size() - 1);
    for (const Body& body :
         std::span(bodies).subspan(physics_.first_body(histogram.species), kind.count)) {
      const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1,
                                          energy_in(histogram.mode, kind, body));
      ++counts[above - edges.begin() - 1];
    }
    std::vector<std::size_t> filled;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      if (counts[bin] > 0) filled.insert(filled.end(), {bin, counts[bin]});
    }
    return filled;
  }

  const std::vector<PlayedStage>& stages_;
  const Physics& physics_;  ///< for the species, which no stage changes
  const Playback& playback_;
};

/// The time, the stage and the box of each stored frame.
std::vector<ClipFrame> empty_frames(const StoredRun& run, const std::vector<PlayedStage>& stages) {
  const std::vector<double> times = run.read("bodies/time").as<double>();
  NamedArrays boxes;
  if (storage::has_frame_boxes(run)) {
    for (const char* path : {"box/corner", "box/size"}) boxes.arrays.emplace(path, run.read(path));
  }
  const auto vector_at = [&](const char* path, std::size_t frame, Vec3 otherwise) {
    if (boxes.arrays.empty()) return otherwise;
    const auto& values = boxes.get<double>(path, 3 * times.size());
    return Vec3{values[3 * frame], values[3 * frame + 1], values[3 * frame + 2]};
  };
  const std::vector<StageStart> starts = stages_of_frames(run);
  std::vector<ClipFrame> frames;
  for (std::size_t k = 0; k < times.size(); ++k) {
    const std::size_t stage = k < starts.size() ? starts[k].number : 0;
    if (stage >= stages.size()) break;  // nothing of it has been measured
    const Vec3 size = stages[stage].config.physics.box.size;
    frames.push_back(
        {times[k], stage, {vector_at("box/corner", k, {}), vector_at("box/size", k, size)}});
  }
  return frames;
}

/// A time in which a typical end moves about half a diameter, and most bodies are not hit. A
/// body on an axle catches the eye, so none turns by more than half a radian in it.
double smooth_step(Config config, const std::vector<Body>& bodies) {
  double squares = 0;
  double axle_spin = 0;
  for (const Body& body : bodies) {
    const Species& kind = config.physics.species[body.species];
    if (kind.axle && kind.has_axis()) axle_spin = std::max(axle_spin, norm(body.angular_velocity));
    squares += 2 * energy_in(EnergyMode::total, kind, body) /
               (kind.mass() * kind.inertia_factor(body.scale)) /
               (4 * kind.reach() * kind.largest_radius());
  }
  const auto count = static_cast<double>(config.physics.moving_count());
  squares += count * std::pow(2 * drive_speed(config.physics) / config.physics.diameter(), 2);
  if (!(squares > 0)) return config.time / 100;
  config.time = 0.5 / std::max(std::sqrt(squares / count), axle_spin);
  config.initial.bodies = bodies;
  return config.time / std::max(1.0, estimate_cost(config).impacts / (0.3 * count));
}

/// The same for a whole run. A later stage may be hotter than the first, and a box that resizes
/// denser at the end, so each is looked at.
double smooth_step(const StoredRun& run, const std::vector<PlayedStage>& stages,
                   const std::vector<ClipFrame>& frames) {
  double step = HUGE_VAL;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    const std::size_t stage = frames[k].stage;
    const bool opens = k == 0 || frames[k - 1].stage != stage;
    const bool closes = k + 1 == frames.size() || frames[k + 1].stage != stage;
    if (!opens && !(closes && stages[stage].config.physics.box.resizes())) continue;
    Config config = stages[stage].config;
    Box& box = config.physics.box;
    box.size = frames[k].box.size;
    box.pressure.reset();
    box.compression.reset();
    step = std::min(
        step, smooth_step(std::move(config), sized_frame(run, stages[stage].config.physics, k)));
  }
  return step;
}

bool same_motion(const Body& a, const Body& b) {
  return a.position == b.position && a.velocity == b.velocity &&
         a.angular_velocity == b.angular_velocity;
}

/// The stored frame against which to check a replay up to `end`: the first that is no earlier, if
/// the engine gets there soon, and else the last before it.
std::optional<std::size_t> frame_to_compare(Config config, const std::vector<double>& times,
                                            double end) {
  constexpr double most_extra_seconds = 2;
  const auto next = static_cast<std::size_t>(std::ranges::lower_bound(times, end) - times.begin());
  if (next < times.size()) {
    config.time = times[next];
    if (estimate_cost(config).seconds * (1 - end / config.time) <= most_extra_seconds) return next;
  }
  return next > 0 ? std::optional(next - 1) : std::nullopt;
}

struct Replay {
  enum class Check { matches, differs, unchecked };

  Clip clip{"opening, in slow motion", true};
  Check check = Check::unchecked;  ///< `matches` only for a stored frame at or after the clip's end
};

/// The run's first moments again, within its first stage. A trajectory is a function of the config,
/// but another build may compute another function, so the replay is compared with a stored frame.
Replay replay_opening(const Config& whole, const PlayedStage& first, const StoredRun& run,
                      std::size_t count, const FramePacker& packer) {
  const Config& config = first.config;
  std::vector<double> times = run.read("bodies/time").as<double>();
  std::erase_if(times, [&](double time) { return time > first.time; });
  std::vector<Body> start = initial_bodies(whole);
  if (const auto temperature = whole.stages.empty() ? std::nullopt : whole.stages[0].temperature)
    scale_to_temperature(config.physics, *temperature, start);
  const double step =
      std::min(smooth_step(config, start), first.time / static_cast<double>(count - 1));
  const auto time_of = [&](std::size_t k) {
    return std::min(static_cast<double>(k) * step, first.time);
  };
  Engine engine(config.physics, start);
  Replay replay;
  const auto play_until = [&](double end) {
    std::vector<ClipFrame>& frames = replay.clip.frames;
    while (frames.size() < count && time_of(frames.size()) <= end) {
      engine.advance_to(time_of(frames.size()));
      const Vec3 size = engine.box_state().value_or(BoxState{config.physics.box.size}).size;
      frames.push_back(packer.pack({.time = engine.time(), .box{.size = size}}, engine.bodies()));
    }
  };
  if (const auto frame = frame_to_compare(config, times, time_of(count - 1))) {
    play_until(times[*frame]);
    engine.advance_to(times[*frame]);
    if (!std::ranges::equal(engine.bodies(), run.read_frame(*frame), same_motion)) {
      return {.check = Replay::Check::differs};
    }
    if (replay.clip.frames.size() == count) replay.check = Replay::Check::matches;
  }
  play_until(first.time);
  return replay;
}

std::string replay_note(Replay::Check check) {
  const std::string reason = "The stored frames are too far apart to follow a body";
  if (check == Replay::Check::differs) {
    return reason +
           ". The opening is not shown in slow motion, since computing it again from the config "
           "does not give the stored frames.";
  }
  return reason + ", so the opening was computed again from the config. " +
         (check == Replay::Check::matches
              ? "It is the same trajectory: it reaches a stored frame, bit for bit."
              : "No later stored frame is near enough to check it against.");
}

void note_thinned_bodies(const Physics& physics, Playback& playback) {
  for (const bool fixed : {false, true}) {
    std::size_t shown = 0;
    std::size_t count = 0;
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      if (physics.species[s].fixed != fixed) continue;
      shown += playback.shown[s];
      count += physics.species[s].count;
    }
    if (shown == count) continue;
    playback.notes.push_back(
        fmt::format("Thinned: the box shows {} of {} {}bodies. Plots count them all.", shown, count,
                    fixed ? "fixed " : ""));
  }
}

}  // namespace

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < 3; ++k)
      group = group << 8U | (k < count ? static_cast<unsigned char>(bytes[i + k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= count ? digits[(group >> (18 - 6 * k)) & 63U] : '=';
  }
  return text;
}

std::vector<StageStart> stages_of_frames(const StoredRun& run) {
  const std::string path = "box/stage";
  if (!run.contains(path)) return {};
  const std::vector<double> rows = run.read(path).as<double>();
  std::vector<StageStart> starts;
  constexpr std::size_t width = StageStart::number_count;
  for (std::size_t at = 0; at + width <= rows.size(); at += width)
    starts.push_back(StageStart::from(std::span(rows).subspan(at, width)));
  return starts;
}

Playback make_playback(const Config& config, const StoredRun& run,
                       const std::vector<PlayedStage>& stages, double most_bytes) {
  const Physics& physics = config.physics;
  const std::size_t bodies = physics.moving_count();
  Playback playback{.direction_bytes = bodies <= 500 ? 2 : 1};
  for (const Species& kind : physics.species) {
    // A species keeps its share, and a few large intruders are all shown.
    const std::size_t least = kind.axle ? least_shown_axles : 10;
    playback.shown.push_back(
        std::min(kind.count, std::max(kind.count * most_shown_bodies / bodies, least)));
  }
  const auto frames = run.frame_count() > 0 ? empty_frames(run, stages) : std::vector<ClipFrame>{};
  const std::size_t stored = frames.size();
  if (physics.has_fixed_bodies()) {
    if (stored == 0) return {.shown = std::vector<std::size_t>(physics.species.size())};
    most_bytes -= add_fixed_bodies(physics, frames[0].time, sized_frame(run, physics, 0),
                                   most_bytes / 2, playback);
  }
  note_thinned_bodies(physics, playback);
  const FramePacker packer(stages, playback);
  auto most_frames =
      static_cast<std::size_t>(std::clamp(most_bytes / packer.bytes_per_frame(), 2.0, 5000.0));
  // Reading is what takes the time for a huge run.
  most_frames = std::min(most_frames, std::max<std::size_t>(50'000'000 / physics.body_count(), 2));
  if (stored == 0) return playback;

  const double step = smooth_step(run, stages, frames);
  const auto stride_for = [&](std::size_t count) {
    return std::max<std::size_t>((stored + count - 3) / (count - 1), 1);
  };
  const auto is_smooth = [&](std::size_t stride) {
    for (std::size_t k = 0; k + 1 < stored; k += stride) {
      if (frames[std::min(k + stride, stored - 1)].time - frames[k].time > 2 * step) return false;
    }
    return stored > 1;
  };
  // What a compression costs up to the frame that would check it cannot be foreseen.
  const PlayedStage& first = stages.front();
  const bool replayable = !config.initial.from && bodies <= most_replayed_bodies &&
                          most_frames >= 20 && first.time > 0 &&
                          !first.config.physics.box.compression &&
                          run.program_version() == ROTORGAS_VERSION;
  if (replayable && !is_smooth(stride_for(most_frames))) {
    const std::size_t count = std::min<std::size_t>(most_frames - std::min(stored, most_frames / 2),
                                                    bodies <= 500 ? 600 : 200);
    Replay replay = replay_opening(config, first, run, count, packer);
    playback.notes.push_back(replay_note(replay.check));
    if (replay.check != Replay::Check::differs) {
      playback.clips.push_back(std::move(replay.clip));
      most_frames -= count;
    }
  }
  const std::size_t stride = stride_for(most_frames);
  Clip& whole = playback.clips.emplace_back(Clip{"whole run", is_smooth(stride)});
  for (std::size_t k = 0; k < stored + stride - 1; k += stride) {
    const std::size_t frame = std::min(k, stored - 1);
    whole.frames.push_back(packer.pack(frames[frame], sized_frame(run, physics, frame)));
  }
  if (stride > 1) {
    playback.notes.push_back(fmt::format("Thinned: the page plays {} of the {} stored frames.",
                                         whole.frames.size(), stored));
  }
  return playback;
}

}  // namespace rotorgas
