#pragma once

// Frames: the bodies under /bodies, and their ends under /particles as H5MD 1.1 has them.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rotorgas/model/body.hpp"
#include "storage/file_writer.hpp"

namespace rotorgas::storage {

/// About the memory that a frame takes, for each body.
inline constexpr std::size_t frame_bytes_per_body = 144;

/// What a file has as parameters/species.
Array species_list(const Physics& physics);

/// The bodies now, as one row for each array under /bodies.
NamedArrays capture_frame(const Physics& physics, double time, const BodySource& gas);

/// Hands the rows of a captured frame to `take`, and then those of H5MD, which it derives from
/// them. It frees each in turn, so it needs no memory beyond the frame's own.
void store_frame(const Physics& physics, std::int64_t step, NamedArrays frame,
                 const std::function<void(const std::string&, const Array&)>& take);

/// Adds the species, masses, radii and bonds of H5MD.
void add_h5md_topology(const Physics& physics, FileWriter& file);
/// Adds the attributes and links of H5MD, once the arrays are there.
void annotate_h5md(const std::array<bool, 3>& periodic, FileWriter& file);

/// One frame's bodies, given the stored names of the species. Their arrays are under `group`.
std::vector<Body> load_frame(const ArraySource& file, const std::vector<std::string>& species,
                             std::size_t frame, const std::string& group = {});

}  // namespace rotorgas::storage
