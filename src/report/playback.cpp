// The frames that a page plays. Each body is packed as page/scene.js unpacks it:
//   3 x uint16  its centre, as a share of all that the walls ever enclose
//   1 x uint8   128 + 16 log2(energy / mean energy)
// and any body but a sphere adds its axis, roll axis and spin, as 9 signed numbers of one byte or
// two. The spin is in units of three times that of a rotor with the mean energy.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "report/page_data.hpp"
#include "rotorgas/cost/cost.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_shown_bodies = 10000;
constexpr std::size_t most_replayed_bodies = 100000;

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

double energy_in(EnergyMode mode, const Species& kind, const Body& body) {
  return (mode == EnergyMode::rotational ? 0 : translational_energy(kind, body)) +
         (mode == EnergyMode::translational ? 0 : rotational_energy(kind, body));
}

class FramePacker {
 public:
  FramePacker(const Physics& physics, const Playback& playback,
              const std::vector<EnergyHistogram>& histograms)
      : physics_(physics), playback_(playback), histograms_(histograms) {}

  double bytes_per_frame() const {
    double bytes = 100;
    for (std::size_t s = 0; s < physics_.species.size(); ++s) {
      const int each = 7 + (physics_.species[s].has_axis() ? 9 * playback_.direction_bytes : 0);
      bytes += 4.0 / 3 * each * static_cast<double>(playback_.shown[s]);
    }
    for (const EnergyHistogram& histogram : histograms_) {
      const std::size_t count = physics_.species[histogram.species].count;
      bytes += 3 + (5 + std::to_string(count).size()) * std::min(count, histogram.edges.size());
    }
    return bytes;
  }

  ClipFrame pack(double time, std::vector<Body> bodies) const {
    if (bodies.size() != physics_.body_count())
      throw InputError("the run's frames contradict its config");
    if (const auto flow = imposed_flow(physics_)) {
      for (Body& body : bodies) body.velocity -= flow(body.position);
    }
    ClipFrame frame{time};
    for (const Body& body : bodies) {
      frame.mean_energy += energy_in(EnergyMode::total, physics_.species[body.species], body) /
                           static_cast<double>(bodies.size());
    }
    std::string bytes;
    std::size_t first = 0;
    for (std::size_t s = 0; s < physics_.species.size(); first += physics_.species[s++].count) {
      for (std::size_t i = 0; i < playback_.shown[s]; ++i)
        pack_body(bodies[first + i], frame.mean_energy, bytes);
    }
    frame.bodies = base64(bytes);
    for (const EnergyHistogram& histogram : histograms_)
      frame.counts.push_back(count(histogram, bodies));
    return frame;
  }

 private:
  void pack_body(const Body& body, double mean_energy, std::string& bytes) const {
    const auto put = [&](double value, double least, double most, int size) {
      const auto whole =
          static_cast<std::uint32_t>(std::lround(value > least ? std::min(value, most) : least));
      for (int k = 0; k < size; ++k) bytes += static_cast<char>(whole >> (8U * k));
    };
    const Species& kind = physics_.species[body.species];
    for (std::size_t k = 0; k < 3; ++k) {
      const auto [low, high] = wall_limits(physics_, k);
      put(65535 * (body.position[k] - low) / (high - low), 0, 65535, 2);
    }
    put(128 + 16 * std::log2(energy_in(EnergyMode::total, kind, body) / mean_energy), 0, 255, 1);
    if (!kind.has_axis()) return;
    const double unit = mean_energy > 0 ? 3 * std::sqrt(2 * mean_energy / kind.inertia()) : 1;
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

  const Physics& physics_;
  const Playback& playback_;
  const std::vector<EnergyHistogram>& histograms_;
};

/// A time in which a typical end moves about half a diameter, and most bodies are not hit.
double smooth_step(Config config, const std::vector<Body>& bodies) {
  double squares = 0;
  for (const Body& body : bodies) {
    const Species& kind = config.physics.species[body.species];
    squares += 2 * energy_in(EnergyMode::total, kind, body) / kind.mass() /
               (4 * kind.reach() * kind.largest_radius());
  }
  const auto count = static_cast<double>(bodies.size());
  squares += count * std::pow(2 * drive_speed(config.physics) / config.physics.diameter(), 2);
  if (!(squares > 0)) return config.time / 100;
  config.time = 0.5 / std::sqrt(squares / count);
  config.initial.bodies = bodies;
  return config.time / std::max(1.0, estimate_cost(config).impacts / (0.3 * count));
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

/// The run's first moments again. A trajectory is a function of the config, but another build may
/// compute another function, so the replay is compared with a stored frame.
Replay replay_opening(const Config& config, const StoredRun& run, const std::vector<double>& times,
                      std::size_t count, const FramePacker& packer) {
  const std::vector<Body> start = initial_bodies(config);
  const double step =
      std::min(smooth_step(config, start), run.time() / static_cast<double>(count - 1));
  const auto time_of = [&](std::size_t k) {
    return std::min(static_cast<double>(k) * step, run.time());
  };
  Engine engine(config.physics, start);
  Replay replay;
  const auto play_until = [&](double end) {
    std::vector<ClipFrame>& frames = replay.clip.frames;
    while (frames.size() < count && time_of(frames.size()) <= end) {
      engine.advance_to(time_of(frames.size()));
      frames.push_back(packer.pack(engine.time(), engine.bodies()));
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
  play_until(run.time());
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

}  // namespace

Playback make_playback(const Config& config, const StoredRun& run,
                       const std::vector<EnergyHistogram>& histograms, double most_bytes) {
  const Physics& physics = config.physics;
  const std::size_t bodies = physics.body_count();
  Playback playback{.direction_bytes = bodies <= 500 ? 2 : 1};
  std::size_t shown = 0;
  for (const Species& kind : physics.species) {
    // A species keeps its share, and a few large intruders are all shown.
    playback.shown.push_back(
        std::min(kind.count, std::max<std::size_t>(kind.count * most_shown_bodies / bodies, 10)));
    shown += playback.shown.back();
  }
  if (shown < bodies) {
    playback.notes.push_back(fmt::format(
        "Thinned: the box shows {} of {} bodies. Plots count them all.", shown, bodies));
  }
  const FramePacker packer(physics, playback, histograms);
  auto most_frames =
      static_cast<std::size_t>(std::clamp(most_bytes / packer.bytes_per_frame(), 2.0, 5000.0));
  // Reading is what takes the time for a huge run.
  most_frames = std::min(most_frames, std::max<std::size_t>(50'000'000 / bodies, 2));
  const std::size_t stored = run.frame_count();
  if (stored == 0) return playback;

  const std::vector<double> times = run.read("bodies/time").as<double>();
  const double step = smooth_step(config, run.read_frame(0));
  const auto stride_for = [&](std::size_t count) {
    return std::max<std::size_t>((stored + count - 3) / (count - 1), 1);
  };
  const auto is_smooth = [&](std::size_t stride) {
    return stored > 1 && times[std::min(stride, stored - 1)] - times[0] <= 2 * step;
  };
  const bool replayable = !config.initial.from && bodies <= most_replayed_bodies &&
                          most_frames >= 20 && run.time() > 0 &&
                          run.program_version() == ROTORGAS_VERSION;
  if (replayable && !is_smooth(stride_for(most_frames))) {
    const std::size_t count = std::min<std::size_t>(most_frames - std::min(stored, most_frames / 2),
                                                    bodies <= 500 ? 600 : 200);
    Replay replay = replay_opening(config, run, times, count, packer);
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
    whole.frames.push_back(packer.pack(times[frame], run.read_frame(frame)));
  }
  if (stride > 1) {
    playback.notes.push_back(fmt::format("Thinned: the page plays {} of the {} stored frames.",
                                         whole.frames.size(), stored));
  }
  return playback;
}

}  // namespace rotorgas
