#pragma once

// The parts of a page's data, as plain values. They become JSON for the scripts.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/summary.hpp"
#include "model/stages.hpp"
#include "observe/plot_maker.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

/// Every series and curve that `stored` holds, each in at most `most_points`. It may be the
/// average of an ensemble's replicas.
std::vector<Plot> make_plots(const Config& config, const ArraySource& stored,
                             const Estimates& estimates, std::size_t most_points);

/// One species' distribution of one energy.
struct EnergyHistogram {
  std::size_t species = 0;
  EnergyMode mode = EnergyMode::translational;
  std::vector<double> edges;
  std::vector<double> pooled;  ///< counts over the samples in the span
  std::vector<double> theory;  ///< the equilibrium's share in each bin; empty if there is none
};

std::vector<EnergyHistogram> energy_histograms(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates);

/// What a stage of `config` changes, in words; empty if nothing.
std::string stage_change(const Config& config, std::size_t number);

/// A stretch of a run under one set of laws and drives: a stage, or all of a run that has none.
struct PlayedStage {
  double start = 0;
  double time = 0;
  Config config;  ///< as a run of its own
  std::vector<EnergyHistogram> histograms;
};

/// The stage of each stored frame; empty for a run without stages.
std::vector<StageStart> stages_of_frames(const StoredRun& run);

/// A frame's box, with any vibrating wall at the middle of its stroke.
struct FrameBox {
  Vec3 corner;
  Vec3 size;
};

struct ClipFrame {
  double time = 0;
  std::size_t stage = 0;
  FrameBox box;
  double mean_energy = 0;  ///< of a body that is not fixed
  std::string bodies;      ///< packed as playback.cpp describes, in base 64
  /// For each histogram of its stage, over all bodies: a bin and its count, for those that are not
  /// empty.
  std::vector<std::vector<std::size_t>> counts;
};

/// Frames to play.
struct Clip {
  std::string name;
  bool smooth = false;  ///< bodies move so little between frames that they can be interpolated
  std::vector<ClipFrame> frames;
};

/// The fixed bodies at one time, from which they follow at any other.
struct FixedBodies {
  double time = 0;
  std::string bodies;          ///< packed as fixed_bodies.cpp describes, in base 64
  std::vector<bool> spinning;  ///< of each species, whether it is fixed and any of it turns
};

struct Playback {
  std::vector<std::size_t> shown;  ///< of each species, its first so many bodies
  int direction_bytes = 1;
  std::vector<Clip> clips;
  FixedBodies fixed;
  std::vector<std::string> notes;
};

std::string base64(std::string_view bytes);

/// Takes the fixed ones of a frame's `bodies`: all of them, unless they need over `most_bytes` in
/// the page or are too many to paint. Returns the bytes that they take.
double add_fixed_bodies(const Physics& physics, double time, const std::vector<Body>& bodies,
                        double most_bytes, Playback& playback);

/// Takes about `most_bytes` at most in the page. A run without stages is played as one.
Playback make_playback(const Config& config, const StoredRun& run,
                       const std::vector<PlayedStage>& stages, double most_bytes);

}  // namespace rotorgas
