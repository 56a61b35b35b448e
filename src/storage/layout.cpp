#include "storage/layout.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <numeric>

#include "numerics/digest.hpp"

namespace rotorgas::storage {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t usual_chunk_bytes = 128 << 10;
constexpr std::size_t largest_chunk_bytes = 1 << 20;
constexpr std::size_t least_compressed_bytes = 4096;
constexpr std::size_t checksum_bytes = 4;

std::size_t product_from(const Extents& extents, std::size_t first) {
  const auto start = extents.begin() + static_cast<long>(std::min(first, extents.size()));
  return std::accumulate(start, extents.end(), std::size_t{1}, std::multiplies{});
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// The size of the fewest equal parts of `total` that are at most `limit`.
std::size_t even_part(std::size_t total, std::size_t limit) {
  return divide_up(total, divide_up(total, std::max<std::size_t>(limit, 1)));
}

/// Fletcher's checksum as HDF5 has it: over big-endian words, with 65535 for any multiple of it
/// but zero.
std::uint32_t fletcher32(ByteSpan bytes) {
  const auto reduce = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
  // Each lane sums every 32nd byte, so that the loop needs no swap of bytes and runs in vectors.
  constexpr std::size_t lanes = 32;
  constexpr std::size_t most_rows = 4096;  // before a lane's sum of sums would pass 32 bits
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  while (bytes.size() >= lanes) {
    const std::size_t rows = std::min(bytes.size() / lanes, most_rows);
    std::array<std::uint32_t, lanes> sums{};
    std::array<std::uint32_t, lanes> sums_of_sums{};
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < lanes; ++k) {
        sums[k] += bytes[row * lanes + k];
        sums_of_sums[k] += sums[k];
      }
    }
    high += low * rows * (lanes / 2);
    for (std::size_t k = 0; k < lanes; ++k) {
      const std::uint64_t weight = k % 2 == 0 ? 256 : 1;
      low += weight * sums[k];
      high += weight * (lanes / 2 * sums_of_sums[k] - k / 2 * sums[k]);
    }
    low = reduce(low);
    high = reduce(high);
    bytes = bytes.subspan(rows * lanes);
  }
  for (std::size_t k = 0; k + 1 < bytes.size(); k += 2) {
    low += std::uint64_t{bytes[k]} << 8U | bytes[k + 1];
    high += low;
  }
  if (bytes.size() % 2 == 1) {
    low += std::uint64_t{bytes.back()} << 8U;
    high += low;
  }
  return static_cast<std::uint32_t>(reduce(high) << 16U | reduce(low));
}

// The shuffle filter stores the first bytes of all words, then the second bytes, and so on. Most of
// our integers are small, so both directions skip the planes that hold only zeros.
Bytes shuffled(ByteSpan values) {
  const std::size_t count = values.size() / 8;
  std::uint64_t used = 0;
  for (std::size_t k = 0; k < count; ++k) {
    std::uint64_t word = 0;
    std::memcpy(&word, &values[8 * k], 8);
    used |= word;
  }
  Bytes planes(values.size());
  for (std::size_t plane = 0; used != 0; ++plane, used >>= 8U) {
    unsigned char* const target = &planes[plane * count];
    for (std::size_t k = 0; k < count; ++k) target[k] = values[8 * k + plane];
  }
  return planes;
}

void unshuffle(ByteSpan planes, std::span<unsigned char> values) {
  const std::size_t count = values.size() / 8;
  std::ranges::fill(values, 0);
  for (std::size_t plane = 0; plane < 8; ++plane) {
    const unsigned char* const source = &planes[plane * count];
    if (source[0] == 0 && std::memcmp(source, source + 1, count - 1) == 0) continue;
    for (std::size_t k = 0; k < count; ++k) values[8 * k + plane] = source[k];
  }
}

Bytes deflated(ByteSpan values) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> coder(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!coder) throw std::bad_alloc();
  thread_local Bytes room;
  room.resize(std::max(room.size(), libdeflate_zlib_compress_bound(coder.get(), values.size())));
  const std::size_t size =
      libdeflate_zlib_compress(coder.get(), values.data(), values.size(), room.data(), room.size());
  return {room.data(), room.data() + size};
}

bool inflate_into(ByteSpan stored, std::span<unsigned char> values) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      coder(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!coder) throw std::bad_alloc();
  return libdeflate_zlib_decompress(coder.get(), stored.data(), stored.size(), values.data(),
                                    values.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

std::size_t Layout::row_bytes() const { return element_size * product_from(shape, 1); }

std::size_t Layout::chunk_bytes() const { return element_size * product_from(chunk, 0); }

std::size_t Layout::chunks_across() const {
  return chunk.size() > 1 ? divide_up(shape[1], chunk[1]) : 1;
}

std::size_t Layout::chunk_count() const {
  return chunk.empty() ? 0 : divide_up(shape[0], chunk[0]) * chunks_across();
}

Extents Layout::chunk_origin(std::size_t index) const {
  Extents origin(chunk.size());
  origin[0] = index / chunks_across() * chunk[0];
  if (chunk.size() > 1) origin[1] = index % chunks_across() * chunk[1];
  return origin;
}

Layout layout_of(const Array& array) {
  Layout layout{.element = static_cast<Element>(array.values.index()), .shape = array.shape};
  if (layout.element == Element::float32) layout.element_size = 4;
  if (layout.element == Element::text) layout.element_size = bytes_of(array).size();
  return layout;
}

void choose_chunks(Layout& layout, bool grow) {
  layout.chunk.clear();
  layout.compressed = false;
  const std::size_t row = layout.row_bytes();
  if (layout.shape.empty() || row == 0 || (!grow && layout.rows() == 0)) return;
  layout.chunk = layout.shape;
  const std::size_t rows = std::max<std::size_t>(usual_chunk_bytes / row, 1);
  layout.chunk[0] = grow ? rows : even_part(layout.rows(), rows);
  if (row > largest_chunk_bytes) {
    layout.chunk[1] = even_part(layout.shape[1], largest_chunk_bytes / (row / layout.shape[1]));
  }
  layout.compressed =
      layout.element == Element::int64 && layout.chunk_bytes() >= least_compressed_bytes;
}

ByteSpan bytes_of(const Array& array) {
  return std::visit(
      [](const auto& values) {
        return ByteSpan(reinterpret_cast<const unsigned char*>(values.data()),
                        values.size() * sizeof(values[0]));
      },
      array.values);
}

std::span<unsigned char> bytes_of(Array& array) {
  const ByteSpan bytes = bytes_of(std::as_const(array));
  return {const_cast<unsigned char*>(bytes.data()), bytes.size()};
}

std::size_t memory_of(const NamedArrays& arrays) {
  constexpr std::size_t bytes_per_entry = 400;
  std::size_t bytes = 0;
  for (const auto& entry : arrays.arrays) bytes += bytes_per_entry + bytes_of(entry.second).size();
  return bytes;
}

Array blank_array(const Layout& layout, std::size_t rows) {
  Array array{.shape = layout.shape};
  if (!array.shape.empty()) array.shape[0] = rows;
  const std::size_t count = product_from(array.shape, 0);
  if (layout.element == Element::float64) array.values = std::vector<double>(count);
  if (layout.element == Element::int64) array.values = std::vector<std::int64_t>(count);
  if (layout.element == Element::float32) array.values = std::vector<float>(count);
  if (layout.element == Element::text) array.values = std::string(layout.element_size, '\0');
  return array;
}

void trim_text(Array& array) {
  if (auto* const text = std::get_if<std::string>(&array.values)) {
    text->resize(text->find_last_not_of('\0') + 1);
  }
}

Bytes encode_chunk(const Layout& layout, ByteSpan values, bool padded) {
  Bytes stored;
  if (layout.compressed) {
    stored = deflated(shuffled(values));
    // A zlib stream marks its own end, so readers never look at the padding.
    if (padded) stored.resize(std::bit_ceil(std::max<std::size_t>(stored.size(), 1024)));
  } else {
    stored.reserve(values.size() + checksum_bytes);
    stored.assign(values.begin(), values.end());
  }
  const std::uint32_t checksum = fletcher32(stored);
  stored.resize(stored.size() + checksum_bytes);
  std::memcpy(&stored[stored.size() - checksum_bytes], &checksum, checksum_bytes);
  return stored;
}

bool chunk_is_intact(ByteSpan stored) {
  if (stored.size() <= checksum_bytes) return false;
  const std::uint32_t checksum = fletcher32(stored.first(stored.size() - checksum_bytes));
  return std::memcmp(&checksum, stored.last(checksum_bytes).data(), checksum_bytes) == 0;
}

bool decode_chunk(const Layout& layout, ByteSpan stored, std::span<unsigned char> values) {
  stored = stored.first(stored.size() - checksum_bytes);
  if (!layout.compressed) {
    if (stored.size() != values.size()) return false;
    std::ranges::copy(stored, values.begin());
    return true;
  }
  Bytes planes(values.size());
  if (!inflate_into(stored, planes)) return false;
  unshuffle(planes, values);
  return true;
}

std::int64_t value_checksum(const std::string& path, ByteSpan value) {
  while (!value.empty() && value.back() == 0) value = value.first(value.size() - 1);
  const std::uint32_t of_path = libdeflate_crc32(0, path.data(), path.size());
  return value.empty() ? of_path : libdeflate_crc32(of_path, value.data(), value.size());
}

std::int64_t contents_entry(const std::string& text) {
  return static_cast<std::int64_t>(Digest().add(text).value());
}

}  // namespace rotorgas::storage
