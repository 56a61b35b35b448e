#pragma once

// A file that a run starts from. It is asked twice: first what gas it describes, which fills in
// what the config leaves out, and then for its bodies, as those of the config's final species.
// Every step throws InputError for a file that is damaged, or that holds what no gas here can.

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/config.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

/// A body as it was read. If its species has a frame, `orientation` decides how it is turned.
struct GivenBody : Body {
  Quaternion orientation{1, 0, 0, 0};

  /// Each sets both that and the axes.
  void turn(const Species& kind, Quaternion to) { set_orientation(kind, *this, orientation = to); }
  void turn(const Species& kind, Vec3 to_axis, Vec3 to_roll_axis) {
    axis = to_axis;
    roll_axis = to_roll_axis;
    if (kind.has_frame()) orientation = orientation_of(kind, *this);
  }
};

/// Bodies as they were read, in any order of species.
struct GivenBodies {
  std::vector<GivenBody> bodies;
  std::vector<int> lines;  ///< of each body, if they came from a text
  std::string origin;      ///< the file, for messages
  std::string no_motion;   ///< why they have no velocities of their own; empty if they have
  std::vector<std::string> warnings;
  std::optional<Vec3> box_size;  ///< of the box that they were in, if the file says
  double box_precision = 0;      ///< relative: a size as near as this is the same
  double place_precision = 0;    ///< a shallower overlap comes from the format's own rounding
  std::size_t dimensions = 3;
  bool from_simulation = false;  ///< so this run may be the next leg of an earlier one
};

/// What a file says of its box.
struct FileBox {
  std::optional<Vec3> size;        ///< 0 along an axis that it leaves open
  std::optional<Vec3> typed_size;  ///< the same before the format rounded it, if that can be told
  std::optional<std::array<bool, 3>> periodic;
  std::optional<double> shear_offset;  ///< the x of the box's edge along y
  bool flat = false;
  double precision = 1e-14;  ///< relative; a spreadsheet keeps 15 digits
};

/// A species, and which of its values have a source. The others are defaults.
struct PartSpecies {
  Species kind;
  bool has_shape = false;
  bool has_radii = false;
  bool has_masses = false;
  bool has_places = false;   ///< a length, a bond's length, or the positions of a cluster's spheres
  bool has_inertia = false;  ///< moments, or whether the ends are points
  bool has_sizes = false;    ///< the config says that its bodies may differ in size
  std::optional<bool> equal_mass;  ///< if it says how their masses then go

  /// Whether `kind` makes a body, as a cluster without its spheres does not.
  bool is_whole() const { return has_shape && kind.shape->fault.empty(); }
};

/// What the config says, before it is completed from the file.
struct StatedGas {
  std::vector<PartSpecies> species;
  bool flat = false;
  std::vector<std::string> ignored;  ///< columns to pass over

  std::vector<Species> kinds() const;
};

class StartFile {
 public:
  virtual ~StartFile() = default;

  /// The species that have bodies in the file, each under the config's name for it, if it has one.
  virtual std::vector<PartSpecies> species(const StatedGas& stated) = 0;
  /// `physics` has those species, completed, and the shear. With `fit`, a molecule may be out of
  /// shape.
  virtual GivenBodies bodies(const Physics& physics, bool fit) = 0;
  /// Whether it is a run whose gas changed on the way. Then `own` does not follow from the tables
  /// of the gas alone, and take_config() sets it, from all of the config that `gas` holds.
  virtual bool needs_config() const { return false; }
  virtual void take_config(const Config& /*config*/) {}

  FileBox box;
  /// Our own runs and exports hold their gas as a config, on whose clock the frame is at `time`.
  std::string gas;
  double time = 0;
  /// That config, once the caller has read it.
  std::optional<Physics> own;
};

/// The content tells the format, since people name files as they like.
std::unique_ptr<StartFile> open_start_file(const std::filesystem::path& file,
                                           const StatedGas& stated);
/// The same for any format but a run.
std::unique_ptr<StartFile> open_start_bytes(std::string_view bytes, const std::string& origin,
                                            const StatedGas& stated);
/// The last frame of a run, whose species are matched by name. `origin` names it in messages.
std::unique_ptr<StartFile> open_earlier_run(StoredRun run, std::string origin);

}  // namespace rotorgas
