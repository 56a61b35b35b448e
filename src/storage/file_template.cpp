#include "storage/file_template.hpp"

#include <algorithm>
#include <cstring>

#include "storage/disk.hpp"

namespace rotorgas::storage {
namespace {

constexpr std::size_t template_memory_bytes = 32 << 20;

/// A file in memory that fits a template.
class TemplatedFile final : public ArrayFile {
 public:
  TemplatedFile(std::filesystem::path name, Bytes bytes,
                std::shared_ptr<const FileTemplate> file_template)
      : name_(std::move(name)), bytes_(std::move(bytes)), template_(std::move(file_template)) {
    for (const auto& [path, entry] : template_->entries) {
      if (entry.layout.shape.empty()) continue;
      for (const Slot& slot : entry.slots) {
        if (!chunk_is_intact(at(slot))) damaged(name_, "/" + path + " does not match its checksum");
      }
    }
  }

  const std::filesystem::path& name() const override { return name_; }
  const FileHeader& header() const override { return template_->header; }
  bool contains(const std::string& path) const override {
    return template_->entries.contains(path);
  }
  Layout layout(const std::string& path) const override { return entry_of(path).layout; }
  std::string description(const std::string& path) const override {
    return entry_of(path).description;
  }

  std::vector<std::string> paths(const std::string& group) const override {
    std::vector<std::string> found;
    for (const auto& [path, entry] : template_->entries) {
      if (is_under(path, group)) found.push_back(path);
    }
    return found;
  }

  void fetch(const std::string& path, std::size_t first,
             std::span<unsigned char> values) const override {
    const FileTemplate::Entry& entry = entry_of(path);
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

  const FileTemplate::Entry& entry_of(const std::string& path) const {
    const auto found = template_->entries.find(path);
    if (found == template_->entries.end()) damaged(name_, "it lacks /" + path);
    return found->second;
  }

  std::filesystem::path name_;
  Bytes bytes_;
  std::shared_ptr<const FileTemplate> template_;
};

}  // namespace

bool FileTemplate::fits(ByteSpan file) const {
  return file.size() == image.size() && std::ranges::all_of(fixed_parts, [&](const Slot& part) {
           return std::memcmp(&file[part.offset], &image[part.offset], part.size) == 0;
         });
}

template <class Test>
std::shared_ptr<const FileTemplate> FileTemplates::first_that(Test test) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& one) { return test(*one); });
  if (found == recent_.end()) return nullptr;
  recent_.splice(recent_.begin(), recent_, found);
  return recent_.front();
}

std::shared_ptr<const FileTemplate> FileTemplates::find(const std::string& structure) {
  return first_that(
      [&](const FileTemplate& file_template) { return file_template.structure == structure; });
}

void FileTemplates::learn(const FileReader& file, Bytes image, std::string structure) {
  auto file_template = std::make_shared<FileTemplate>(FileTemplate{
      .structure = std::move(structure), .header = file.header(), .image = std::move(image)});
  const std::size_t size = file_template->image.size();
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
    file_template->entries[path] = {layout, slots, file.description(path)};
  }
  std::ranges::sort(taken, {}, &Slot::offset);
  std::size_t reached = 0;
  for (const Slot& slot : taken) {
    if (slot.offset > reached)
      file_template->fixed_parts.push_back({reached, slot.offset - reached});
    reached = slot.offset + slot.size;
  }

  const std::scoped_lock lock(mutex_);
  recent_.push_front(std::move(file_template));
  std::size_t held = 0;
  recent_.remove_if([&](const auto& one) {
    held += one->image.size();
    return held > template_memory_bytes;
  });
}

std::unique_ptr<ArrayFile> FileTemplates::open(const std::filesystem::path& file) {
  std::error_code unknown;
  const bool small = std::filesystem::file_size(file, unknown) <= largest_template_bytes;
  Bytes bytes = small ? read_bytes(file) : Bytes{};
  if (auto file_template = first_that([&](const FileTemplate& one) { return one.fits(bytes); })) {
    return std::make_unique<TemplatedFile>(file, std::move(bytes), std::move(file_template));
  }
  auto reader = std::make_unique<FileReader>(file);
  reader->verify_if_small();
  // Another process may have replaced the file since its bytes were read.
  if (small && bytes == read_bytes(file)) learn(*reader, std::move(bytes));
  return reader;
}

}  // namespace rotorgas::storage
