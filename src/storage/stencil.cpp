#include "storage/stencil.hpp"

#include <algorithm>
#include <cstring>

#include "storage/disk.hpp"

namespace rotorgas::storage {
namespace {

constexpr std::size_t stencil_memory_bytes = 32 << 20;

/// A file in memory that fits a stencil.
class StencilledFile final : public ArrayFile {
 public:
  StencilledFile(std::filesystem::path name, Bytes bytes, std::shared_ptr<const Stencil> stencil)
      : name_(std::move(name)), bytes_(std::move(bytes)), stencil_(std::move(stencil)) {
    for (const auto& [path, entry] : stencil_->entries) {
      if (entry.layout.shape.empty()) continue;
      for (const Slot& slot : entry.slots) {
        if (!chunk_is_intact(at(slot))) damaged(name_, "/" + path + " does not match its checksum");
      }
    }
  }

  const std::filesystem::path& name() const override { return name_; }
  const FileHeader& header() const override { return stencil_->header; }
  bool contains(const std::string& path) const override { return stencil_->entries.contains(path); }
  Layout layout(const std::string& path) const override { return entry_of(path).layout; }
  std::string description(const std::string& path) const override {
    return entry_of(path).description;
  }

  std::vector<std::string> paths(const std::string& group) const override {
    std::vector<std::string> found;
    for (const auto& [path, entry] : stencil_->entries) {
      if (is_under(path, group)) found.push_back(path);
    }
    return found;
  }

  void fetch(const std::string& path, std::size_t first,
             std::span<unsigned char> values) const override {
    const Stencil::Entry& entry = entry_of(path);
    if (entry.layout.shape.empty()) {
      std::ranges::copy(at(entry.slots[0]), values.begin());
      return;
    }
    const std::size_t chunk_bytes = entry.layout.chunk_bytes();
    for (std::size_t start = first * entry.layout.row_bytes(); !values.empty();) {
      const std::size_t skipped = start % chunk_bytes;
      const std::size_t taken = std::min(chunk_bytes - skipped, values.size());
      Bytes whole(taken == chunk_bytes ? 0 : chunk_bytes);
      if (!decode_chunk(entry.layout, at(entry.slots[start / chunk_bytes]),
                        whole.empty() ? values.first(taken) : whole)) {
        damaged(name_, "/" + path + " cannot be decoded");
      }
      if (!whole.empty()) std::memcpy(values.data(), &whole[skipped], taken);
      values = values.subspan(taken);
      start += taken;
    }
  }

 private:
  ByteSpan at(const Slot& slot) const { return ByteSpan(bytes_).subspan(slot.offset, slot.size); }

  const Stencil::Entry& entry_of(const std::string& path) const {
    const auto found = stencil_->entries.find(path);
    if (found == stencil_->entries.end()) damaged(name_, "it lacks /" + path);
    return found->second;
  }

  std::filesystem::path name_;
  Bytes bytes_;
  std::shared_ptr<const Stencil> stencil_;
};

}  // namespace

bool Stencil::fits(ByteSpan file) const {
  return file.size() == image.size() && std::ranges::all_of(frame, [&](const Slot& part) {
           return std::memcmp(&file[part.offset], &image[part.offset], part.size) == 0;
         });
}

template <class Test>
std::shared_ptr<const Stencil> Stencils::first_that(Test test) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& one) { return test(*one); });
  if (found == recent_.end()) return nullptr;
  recent_.splice(recent_.begin(), recent_, found);
  return recent_.front();
}

std::shared_ptr<const Stencil> Stencils::find(const std::string& structure) {
  return first_that([&](const Stencil& stencil) { return stencil.structure == structure; });
}

void Stencils::learn(const FileReader& file, Bytes image, std::string structure) {
  auto stencil = std::make_shared<Stencil>(Stencil{
      .structure = std::move(structure), .header = file.header(), .image = std::move(image)});
  const std::size_t size = stencil->image.size();
  std::vector<Slot> taken{{size, 0}};
  for (const std::string& path : file.paths({})) {
    const Layout layout = file.layout(path);
    const bool plain = layout.shape.empty() || layout.rows() * layout.row_bytes() == 0;
    const bool in_whole_rows =
        !layout.chunk.empty() && layout.chunk_bytes() == layout.chunk[0] * layout.row_bytes();
    if (!plain && !in_whole_rows) return;
    const std::vector<Slot> slots = file.slots(path);
    for (const Slot& slot : slots) {
      if (slot.offset > size || slot.size > size - slot.offset) return;
      taken.push_back(slot);
    }
    stencil->entries[path] = {layout, slots, file.description(path)};
  }
  std::ranges::sort(taken, {}, &Slot::offset);
  std::size_t reached = 0;
  for (const Slot& slot : taken) {
    if (slot.offset > reached) stencil->frame.push_back({reached, slot.offset - reached});
    reached = slot.offset + slot.size;
  }

  const std::scoped_lock lock(mutex_);
  recent_.push_front(std::move(stencil));
  std::size_t held = 0;
  recent_.remove_if([&](const auto& one) {
    held += one->image.size();
    return held > stencil_memory_bytes;
  });
}

std::unique_ptr<ArrayFile> Stencils::open(const std::filesystem::path& file) {
  std::error_code unknown;
  const bool small = std::filesystem::file_size(file, unknown) <= largest_stencil_bytes;
  Bytes bytes = small ? read_bytes(file) : Bytes{};
  if (auto stencil = first_that([&](const Stencil& one) { return one.fits(bytes); })) {
    return std::make_unique<StencilledFile>(file, std::move(bytes), std::move(stencil));
  }
  auto reader = std::make_unique<FileReader>(file);
  reader->verify_if_small();
  // Another process may have replaced the file since its bytes were read.
  if (small && bytes == read_bytes(file)) learn(*reader, std::move(bytes));
  return reader;
}

}  // namespace rotorgas::storage
