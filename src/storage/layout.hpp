#pragma once

// How an array is laid out in a file: its chunks, their compression and their checksums. Chunks
// are encoded here rather than by HDF5, so that the work is done outside that library's one lock.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas::storage {

using Bytes = std::vector<unsigned char>;
using ByteSpan = std::span<const unsigned char>;
using Extents = std::vector<std::size_t>;

/// The type of an array's values, in the order of Array::values.
enum class Element { float64, int64, float32, text };

struct Layout {
  Element element = Element::float64;
  std::size_t element_size = 8;  ///< in bytes; a text is one element
  Extents shape;                 ///< empty for one number or a text
  Extents chunk;                 ///< empty unless the array is in chunks that encode_chunk() made
  bool compressed = false;

  std::size_t rows() const { return shape.empty() ? 1 : shape[0]; }
  std::size_t row_bytes() const;
  std::size_t chunk_bytes() const;
  /// How many chunks lie side by side along the second dimension.
  std::size_t chunks_across() const;
  std::size_t chunk_count() const;
  /// The index of the first value of a chunk, counting chunks row by row.
  Extents chunk_origin(std::size_t index) const;
};

/// The type and shape of `array`, without chunks.
Layout layout_of(const Array& array);
/// Chooses the chunks. Those of an array that will `grow` depend on the shape of its rows alone.
void choose_chunks(Layout& layout, bool grow);

ByteSpan bytes_of(const Array& array);
std::span<unsigned char> bytes_of(Array& array);
/// About the memory that they take.
std::size_t memory_of(const NamedArrays& arrays);
/// An array of zeros, for `rows` rows of `layout`.
Array blank_array(const Layout& layout, std::size_t rows);
/// Drops the zeros that pad a stored text.
void trim_text(Array& array);

/// One chunk as HDF5's shuffle, deflate and Fletcher-32 filters would store it. If `padded`, a
/// compressed chunk is filled up to a round size, which similar chunks then share.
Bytes encode_chunk(const Layout& layout, ByteSpan values, bool padded);
/// Whether a stored chunk matches its checksum.
bool chunk_is_intact(ByteSpan stored);
/// Fills `values`, of chunk_bytes(), from an intact chunk. Returns false if it does not fit.
bool decode_chunk(const Layout& layout, ByteSpan stored, std::span<unsigned char> values);

/// HDF5 keeps no checksum of a lone number or text, so a file lists these under this path.
inline const std::string checksums_path = "parameters/checksums";
std::int64_t value_checksum(const std::string& path, ByteSpan value);

/// A file lists a digest of each of its paths and descriptions here, which tells them from a
/// user's.
inline const std::string contents_path = "parameters/contents";
std::int64_t contents_entry(const std::string& text);

}  // namespace rotorgas::storage
