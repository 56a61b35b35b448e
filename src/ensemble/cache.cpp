#include "ensemble/cache.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "ensemble/flat_arrays.hpp"
#include "numerics/digest.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

/// A section is its form and its reals as one chunk, and its counts as a compressed one.
struct SectionHead {
  std::uint64_t form;
  std::uint64_t reals;
  std::uint64_t counts;
  std::uint64_t plain_bytes;
  std::uint64_t packed_bytes;
};

struct Head {
  std::uint64_t key;
  std::array<SectionHead, 2> sections;
  std::uint64_t checksum;

  std::uint64_t digest() const {
    return Digest().add({reinterpret_cast<const char*>(this), offsetof(Head, checksum)}).value();
  }
};

const storage::Layout compressed{.compressed = true};

template <class Values>
std::span<unsigned char> bytes_in(Values& values) {
  return {reinterpret_cast<unsigned char*>(values.data()), values.size() * sizeof(values[0])};
}

SectionHead add_section(storage::Bytes& file, const NamedArrays& arrays) {
  FlatArrays flat(arrays);
  flat.form += '\0';  // no chunk is empty
  flat.counts.push_back(0);
  storage::Bytes plain(flat.form.begin(), flat.form.end());
  plain.insert(plain.end(), bytes_in(flat.reals).begin(), bytes_in(flat.reals).end());
  plain = storage::encode_chunk({}, plain, false);
  const storage::Bytes packed = storage::encode_chunk(compressed, bytes_in(flat.counts), false);
  file.insert(file.end(), plain.begin(), plain.end());
  file.insert(file.end(), packed.begin(), packed.end());
  return {flat.form.size(), flat.reals.size(), flat.counts.size(), plain.size(), packed.size()};
}

std::optional<NamedArrays> read_section(storage::ByteSpan bytes, const SectionHead& head) {
  const storage::ByteSpan plain = bytes.first(head.plain_bytes);
  const storage::ByteSpan packed = bytes.subspan(head.plain_bytes);
  FlatArrays flat;
  flat.reals.resize(head.reals);
  flat.counts.resize(head.counts);
  if (!storage::chunk_is_intact(plain) || !storage::chunk_is_intact(packed) ||
      !storage::decode_chunk(compressed, packed, bytes_in(flat.counts))) {
    return std::nullopt;
  }
  flat.form.assign(plain.begin(), plain.begin() + static_cast<std::ptrdiff_t>(head.form) - 1);
  std::ranges::copy(plain.subspan(head.form, 8 * head.reals), bytes_in(flat.reals).begin());
  flat.counts.pop_back();
  return flat.arrays();
}

}  // namespace

std::filesystem::path cache_folder(const std::filesystem::path& ensemble) {
  return ensemble / "ensemble.cache";
}

CacheEntry::CacheEntry(const std::filesystem::path& ensemble, const std::string& name,
                       std::uint64_t key)
    : file_(cache_folder(ensemble) / name), key_(Digest().add(ROTORGAS_VERSION).add(key).value()) {}

std::optional<NamedArrays> CacheEntry::read(std::size_t section) const {
  constexpr std::size_t usual_brief_bytes = 16 << 10;
  try {
    if (!storage::is_present(file_)) return std::nullopt;
    Head head{};
    storage::Bytes bytes = storage::read_bytes(file_, usual_brief_bytes);
    if (bytes.size() < sizeof head) return std::nullopt;
    std::memcpy(&head, bytes.data(), sizeof head);
    if (head.key != key_ || head.checksum != head.digest()) return std::nullopt;
    const auto size = [&](std::size_t k) {
      return head.sections[k].plain_bytes + head.sections[k].packed_bytes;
    };
    const std::size_t start = sizeof head + (section > 0 ? size(0) : 0);
    const std::size_t end = start + size(section);
    if (bytes.size() < end) bytes = storage::read_bytes(file_, end);
    if (bytes.size() < end || std::memcmp(&head, bytes.data(), sizeof head) != 0) {
      return std::nullopt;
    }
    return read_section(storage::ByteSpan(bytes).subspan(start, size(section)),
                        head.sections[section]);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CacheEntry::write(const NamedArrays& brief, const NamedArrays& rest) const {
  storage::Bytes bytes(sizeof(Head));
  Head head{key_, {add_section(bytes, brief), add_section(bytes, rest)}};
  head.checksum = head.digest();
  std::memcpy(bytes.data(), &head, sizeof head);
  storage::make_folder(file_.parent_path());
  try {
    storage::replace_bytes(file_, bytes, false);
  } catch (const storage::WriteFailure& failure) {
    if (!failure.vanished) throw;  // else another process's merge has just tidied up
  }
}

}  // namespace rotorgas
