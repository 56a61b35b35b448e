#include "import/gsd_chunks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>

#include "import/atom_lines.hpp"
#include "input/text.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

template <class T>
T from_raw(const char* raw) {
  T value;
  std::memcpy(&value, raw, sizeof value);
  return value;
}

struct GsdType {
  std::size_t size;
  double (*read)(const char*);
};

template <class... T>
constexpr std::array<GsdType, sizeof...(T)> gsd_types_of() {
  return {
      GsdType{sizeof(T), [](const char* raw) { return static_cast<double>(from_raw<T>(raw)); }}...};
}

constexpr auto gsd_types =
    gsd_types_of<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                 std::int16_t, std::int32_t, std::int64_t, float, double>();

}  // namespace

GsdChunks::GsdChunks(std::istream& stream, std::string origin,
                     const std::vector<std::string>& ignored)
    : stream_(stream), origin_(std::move(origin)) {
  size_ = std::max<std::streamoff>(stream_.seekg(0, std::ios::end).tellg(), 0);
  const auto header = from_raw<GsdHeader>(bytes(0, 1, sizeof(GsdHeader)).data());
  if (header.magic != GsdHeader{}.magic) refuse("it is not a GSD file");
  if (header.file_version >> 16U > 2 || header.schema_version >> 16U > 2) {
    refuse("its version of GSD, or of the hoomd schema, is newer than 2");
  }
  if (std::strncmp(header.schema.data(), "hoomd", header.schema.size()) != 0) {
    refuse("its schema is not hoomd");
  }
  application_.assign(header.application.begin(), std::ranges::find(header.application, '\0'));

  // Version 1 pads each name to 64 bytes, and version 2 packs them. Both end each with a zero.
  constexpr std::uint64_t most_blocks = 1U << 18U;
  const std::string list = bytes(header.names_at, std::min(header.name_blocks, most_blocks), 64);
  const std::vector<std::string_view> names = words_of(list, {"\0", 1});

  // The index is in order of frame, so a frame's entries need be kept only until the next begins.
  std::map<std::uint16_t, GsdEntry> first;
  std::map<std::uint16_t, GsdEntry> latest;
  std::string block;
  constexpr std::uint64_t per_block = 4096;
  for (std::uint64_t k = 0; k < header.index_entries; ++k) {
    if (k % per_block == 0) {
      block = bytes(header.index_at + k * sizeof(GsdEntry),
                    std::min(per_block, header.index_entries - k), sizeof(GsdEntry));
    }
    const auto entry = from_raw<GsdEntry>(&block[k % per_block * sizeof(GsdEntry)]);
    if (entry.at == 0) break;
    if (entry.frame < last_frame_ || entry.id >= names.size()) refuse("its index is damaged");
    if (entry.frame > last_frame_) latest.clear();
    last_frame_ = entry.frame;
    (entry.frame == 0 ? first : latest)[entry.id] = entry;
  }
  latest.merge(first);
  if (latest.empty()) refuse("it has no frame");
  const auto is_named = [&](std::string_view part) { return is_ignored(part, ignored); };
  for (const auto& [id, entry] : latest) {
    if (is_named(names[id]) || std::ranges::any_of(split(names[id], '/'), is_named)) continue;
    chunks_[std::string(names[id])] = entry;
  }
}

bool GsdChunks::is_current(const std::string& name) const {
  return has(name) && chunks_.at(name).frame == last_frame_;
}

void GsdChunks::refuse(const std::string& message) const {
  throw InputError(fmt::format("{}: {}", origin_, message));
}

std::string GsdChunks::bytes(std::uint64_t at, std::uint64_t count, std::uint64_t each) {
  if (at > size_ || each == 0 || count > (size_ - at) / each) {
    refuse("it is cut short or damaged: a part of it lies beyond its end");
  }
  std::string read(count * each, '\0');
  stream_.seekg(static_cast<std::streamoff>(at)).read(read.data(), std::ssize(read));
  if (!stream_) refuse("it cannot be read");
  return read;
}

std::vector<double> GsdChunks::numbers(const std::string& name, std::size_t rows,
                                       std::size_t columns) {
  const auto found = chunks_.find(name);
  if (found == chunks_.end()) return {};
  const GsdEntry& entry = found->second;
  if (entry.frame < last_frame_ && entry.rows != rows) return {};
  if (entry.type < 1 || entry.type > gsd_types.size()) refuse(name + " does not hold numbers");
  const GsdType type = gsd_types[entry.type - 1];
  const std::string raw = bytes(entry.at, entry.rows, entry.columns * type.size);
  if (raw.size() != rows * columns * type.size) {
    refuse(fmt::format("{} has {} by {} values, and needs {} by {}", name, entry.rows,
                       entry.columns, rows, columns));
  }
  std::vector<double> values(rows * columns);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = type.read(&raw[k * type.size]);
    if (!(std::abs(values[k]) < 1e100)) refuse(name + " holds a number that is not finite");
  }
  return values;
}

std::optional<std::size_t> GsdChunks::count(const std::string& name) {
  const std::vector<double> value = numbers(name, 1, 1);
  if (value.empty()) return std::nullopt;
  if (value[0] < 0 || value[0] >= 0x1p32) refuse(name + " is out of range");
  return static_cast<std::size_t>(value[0]);
}

std::vector<std::string> GsdChunks::texts(const std::string& name) {
  const auto found = chunks_.find(name);
  if (found == chunks_.end()) return {};
  const GsdEntry& entry = found->second;
  const std::string raw = bytes(entry.at, entry.rows, entry.columns);
  std::vector<std::string> all;
  all.reserve(entry.rows);
  for (std::size_t at = 0; at < raw.size(); at += entry.columns) {
    const std::string_view row = std::string_view(raw).substr(at, entry.columns);
    all.push_back(decoded_text(row.substr(0, row.find('\0')), origin_));
  }
  return all;
}

}  // namespace rotorgas
