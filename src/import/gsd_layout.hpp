#pragma once

// GSD's file layer: a header points to a list of names, and to an index of chunks by frame.

#include <array>
#include <bit>
#include <cstdint>

namespace rotorgas {

static_assert(std::endian::native == std::endian::little);

struct GsdHeader {
  std::uint64_t magic = 0x65DF65DF65DF65DF;
  std::uint64_t index_at = 0;
  std::uint64_t index_entries = 0;
  std::uint64_t names_at = 0;
  std::uint64_t name_blocks = 0;  ///< of 64 bytes
  std::uint32_t schema_version = 1U << 16U | 4U;
  std::uint32_t file_version = 2U << 16U;
  std::array<char, 64> application{};
  std::array<char, 64> schema{"hoomd"};
  std::array<char, 80> reserved{};
};

struct GsdEntry {
  std::uint64_t frame = 0;
  std::uint64_t rows = 0;
  std::uint64_t at = 0;  ///< 0 marks the end of the index
  std::uint32_t columns = 0;
  std::uint16_t id = 0;
  /// 1 to 4 are the unsigned integers by size, 5 to 8 the signed ones, 9 and 10 the floats.
  std::uint8_t type = 0;
  std::uint8_t flags = 0;
};

static_assert(sizeof(GsdHeader) == 256 && sizeof(GsdEntry) == 32);

}  // namespace rotorgas
