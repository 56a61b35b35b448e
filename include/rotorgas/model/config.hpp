#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "rotorgas/model/physics.hpp"
#include "rotorgas/model/tuning.hpp"

namespace rotorgas {

/// The crystal that bodies start on. With none, they start at random.
enum class Lattice { none, sc, bcc, fcc, hcp, square, hexagonal };

/// Where the value of a key came from, in a config that starts from a file.
enum class KeySource { config, file, both };

/// The part of the box in which a random start puts the centres of a species.
struct Region {
  Vec3 low;
  Vec3 high;

  bool operator==(const Region&) const = default;
};

/// How the bodies start.
struct InitialConfig {
  std::vector<double> temperature;             ///< for each species
  std::vector<double> rotational_temperature;  ///< for each species
  bool equal_speeds = false;
  std::optional<std::filesystem::path> from;  ///< an earlier run, or a table
  std::uint64_t from_digest = 0;              ///< of the bodies that `from` held
  std::vector<Body> bodies;  ///< given by hand or read from `from`, species by species
  /// How those were written, if any is turned by a quaternion. A resolved config repeats them.
  std::vector<Quaternion> orientations;
  bool redraw_velocities = false;  ///< given bodies keep only their places
  Lattice lattice = Lattice::none;
  bool fit = false;  ///< given bodies may overlap, and are pushed apart at the start
  /// If `from` is an ensemble's folder: the id of its point, and the replica that `bodies` are of.
  std::string from_point;
  std::size_t from_replica = 0;
  bool planar = false;  ///< the given bodies lie and move in one plane, which they never leave
  std::vector<std::string> ignored;          ///< columns of `from` to pass over
  std::map<std::string, KeySource> sources;  ///< by dotted key; any other has its default

  std::map<std::size_t, Region> regions;  ///< by the index of the species
  /// The species that are placed around the given bodies of others. The temperatures of those
  /// others are then the ones that they were given with, unless their velocities are redrawn.
  std::vector<std::size_t> placed;
  /// By the index of a fixed species, the angular velocity of bodies that are not given one.
  std::map<std::size_t, Vec3> fixed_spins;
  /// Physics::held as it would be if no law had friction.
  HeldLayout held;

  /// Whether each replica of `from_point` goes on in the box that it ended in. Config::physics then
  /// has that of replica 0, and there is at least one stage, since a stage has a box of its own.
  bool own_boxes = false;
  /// The box that `bodies` are then in, as the numbers of the first stage's start.
  std::vector<double> own_box;

  /// Whether the start has the temperatures above, rather than only velocities that were given.
  bool thermal() const { return redraw_velocities || !placed.empty() || (!from && bodies.empty()); }
};

/// The keys of [observe] by name, with a flag as 0 or 1. A key that is not here has its default.
using ObserveConfig = std::map<std::string, std::int64_t>;

/// One part of an experiment.
struct Stage {
  /// As it is planned. The box's size, the walls' phases and the shear's offset are then taken from
  /// where the stage before has left them.
  Physics physics;
  double time = 0;  ///< 0 for a compression, and for the last stage, which has Config::time
  std::optional<double> temperature;    ///< to which all motion is scaled as it begins
  std::optional<double> equilibration;  ///< in place of the config's
};

/// One run, validated and with every default filled in. docs/config.md describes each key.
struct Config {
  Physics physics;
  InitialConfig initial;
  double time = 0;                      ///< under a target, the least length
  std::optional<double> equilibration;  ///< without one, the span is found from the run
  Tuning tuning;
  double snapshot_interval = 0;  ///< 0 keeps the last frame alone
  double sample_interval = 0;
  double checkpoint_seconds = 60;
  ObserveConfig observe;
  std::vector<std::string> warnings;  ///< to show the user once
  /// What run.time_unit stood for, or 0. The times above are always in the user's own units.
  double mean_free_time = 0;
  /// Whether they were given as multiples of it. A resumed run then counts in its stored unit.
  bool counts_mean_free_times = false;
  /// The run goes on until each estimate, by its path, has this relative error.
  std::map<std::string, double> target;
  double max_time = 0;  ///< where a target gives up; 0 without one
  /// The keys of `observe` that nobody gave, and that are off because the species are many.
  std::vector<std::string> unasked;
  /// If there are any, `physics` is that of the first but for its compression. `time`, `target` and
  /// `max_time` are then those of the last, and count from its start.
  std::vector<Stage> stages;
};

}  // namespace rotorgas
