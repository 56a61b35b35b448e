#pragma once

// How one stage of an experiment follows another. Each is a gas with a clock that starts at 0, and
// with a box whose low corner is at 0. StageStart says where those lie on the clock and in the
// coordinates of the whole run.

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// What a stage takes over from the ones before it.
struct StageStart {
  /// That of the first stage, whose gas is `physics`.
  static StageStart of(const Physics& physics);
  /// As numbers to store, and back.
  static constexpr std::size_t number_count = 15;
  static StageStart from(std::span<const double> numbers);
  std::vector<double> numbers() const;

  std::size_t number = 0;
  double time = 0;
  Vec3 size;
  Vec3 corner;
  double shear_offset = 0;
  std::array<double, 6> phases{};  ///< of the walls
};

/// That of a run's first stage, which is in the box that its bodies come from.
StageStart first_start(const Config& config);

/// The regions of a box of the size `from`, in one of the size `to`.
std::map<std::size_t, Region> scaled_regions(std::map<std::size_t, Region> regions, Vec3 from,
                                             Vec3 to);

/// The group of a file that has the arrays of one stage, with its last slash.
std::string stage_group(std::size_t number);
/// The group that a path begins with, if it is that of a stage; else empty.
std::string_view stage_group_of(std::string_view path);

inline constexpr const char* stage_start_description =
    "The stage's number, its start on the one clock, its box's size and low corner then, the "
    "shear's offset, and the phase of each wall";
/// Where a checkpoint has the StageStart of its stage, if the run has any.
inline constexpr const char* saved_stage_path = "engine/stage";

/// The gas of a stage that was `planned` so. Each stage has random numbers of its own.
Physics stage_physics(Physics planned, const StageStart& start);
/// A stage of `whole` as a run of its own, but for its bodies. The time of a compression is what
/// the gas needs at `temperature`; for a jam, that is more than it can take.
Config stage_config(const Config& whole, const StageStart& start, double temperature);
/// The same before the run, for each stage, with a guess of each box that a jam or a pressure sets.
std::vector<Config> planned_stages(const Config& whole);

/// Ends a stage that was `planned` so, after a `lapse` of its time, when its box has this `size`.
/// Gives the start of the one that is planned `next`, and takes the `bodies` into its frame. A wall
/// that changes its motion goes on from where it is, and bodies keep their velocities against any
/// shear flow.
StageStart hand_over(const Physics& ending, const Physics& planned, const StageStart& begun,
                     double lapse, Vec3 size, const Physics& next, std::vector<Body>& bodies);

/// Whether any body that is not fixed may start with a motion that is given, and not drawn.
bool has_given_motion(const Config& config);

}  // namespace rotorgas
