#pragma once

// Frames: the bodies under /bodies, and their ends under /particles as H5MD 1.1 has them.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/stages.hpp"
#include "rotorgas/model/body.hpp"
#include "storage/file_writer.hpp"

namespace rotorgas::storage {

/// About the memory that a frame takes, for each body.
inline constexpr std::size_t frame_bytes_per_body = 144;

/// What a file has as parameters/species.
Array species_list(const Physics& physics);

/// The scales of the species that have any, which hold for all frames.
NamedArrays scale_arrays(const Physics& physics);

/// The bodies at the `time` of their own clock, as one row for each array under /bodies. A frame of
/// a `stage`, or of a box that resizes, has its box too. It is `labelled` with the run's time.
NamedArrays capture_frame(const Physics& physics, double time, const BodySource& gas,
                          const StageStart* stage = nullptr, std::optional<double> labelled = {});

/// Hands the rows of a captured frame to `take`, and then those of H5MD, which it derives from
/// them. It frees each in turn, so it needs no memory beyond the frame's own.
void store_frame(const Physics& physics, std::int64_t step, NamedArrays frame,
                 const std::function<void(const std::string&, const Array&)>& take);

/// Adds the species, masses, radii and bonds of H5MD.
void add_h5md_topology(const Physics& physics, FileWriter& file);
/// Adds the attributes and links of H5MD, once the arrays are there.
void annotate_h5md(const Box& box, FileWriter& file);

/// One frame's bodies, given the stored names of the species. Their arrays are under `group`.
std::vector<Body> load_frame(const ArraySource& file, const std::vector<std::string>& species,
                             std::size_t frame, const std::string& group = {});

/// The gas of a frame, as a run that began there would have it.
struct FrameGas {
  /// Its walls' phases, its shear's offset and its box's size are those at the frame. It has no
  /// compression.
  Physics physics;
  Vec3 corner;  ///< where the low corner of that box lies, in the frame's coordinates
};

/// Whether an array has a row for each frame that capture_frame() gave.
inline bool is_frame_path(const std::string& path) {
  return path.starts_with("box/") || (path.starts_with("bodies/") && !path.ends_with("/scale"));
}

/// Whether a run's frames have boxes of their own. Their images then go with the shear's offset of
/// FrameGas, and need no leaning_image().
bool has_frame_boxes(const ArraySource& file);
FrameGas gas_of_frame(const Config& config, const ArraySource& file, std::size_t frame);

}  // namespace rotorgas::storage
