#include "rotorgas/storage/stored_run.hpp"

#include "arrays/stored_name.hpp"
#include "arrays/text_lines.hpp"
#include "storage/array_file.hpp"
#include "storage/frames.hpp"

namespace rotorgas {
namespace {

std::vector<std::string> stored_names(const storage::ArrayFile& file) {
  return split_lines(file.text("parameters/species"));
}

}  // namespace

// migrate has the constructor that takes a path, since it opens files of any format.
StoredRun::StoredRun(std::unique_ptr<storage::ArrayFile> file) : file_(std::move(file)) {}
StoredRun::StoredRun(StoredRun&&) noexcept = default;
StoredRun& StoredRun::operator=(StoredRun&&) noexcept = default;
StoredRun::~StoredRun() = default;

bool StoredRun::finished() const { return file_->value<std::int64_t>("parameters/finished") != 0; }
std::string StoredRun::config_text() const { return file_->text("parameters/config"); }
std::string StoredRun::program_version() const { return file_->header().program_version; }
std::int64_t StoredRun::format() const { return file_->header().format; }
double StoredRun::time() const { return file_->value<double>("parameters/time"); }
std::string StoredRun::state_hash() const { return file_->text("parameters/state_hash"); }
Vec3 StoredRun::box_size() const { return file_->header().box_size; }

std::vector<std::string> StoredRun::species_names() const {
  std::vector<std::string> names = stored_names(*file_);
  for (std::string& name : names) name = plain_name(name);
  return names;
}

std::size_t StoredRun::frame_count() const {
  return contains("bodies/time") ? file_->layout("bodies/time").rows() : 0;
}

std::vector<Body> StoredRun::read_frame(std::size_t frame) const {
  if (frame >= frame_count()) {
    throw InputError(file_->name().string() + " has no frame " + std::to_string(frame) +
                     ": it holds " + std::to_string(frame_count()));
  }
  return storage::load_frame(*file_, stored_names(*file_), frame);
}

std::vector<std::string> StoredRun::paths(const std::string& group) const {
  return file_->paths(group);
}

std::string StoredRun::description(const std::string& path) const {
  return contains(path) ? file_->description(path) : std::string();
}

bool StoredRun::contains(const std::string& path) const { return file_->contains(path); }

std::vector<std::size_t> StoredRun::shape(const std::string& path) const {
  return file_->shape(path);
}

Array StoredRun::read(const std::string& path) const { return file_->read(path); }

Array StoredRun::read_rows(const std::string& path, std::size_t first, std::size_t count) const {
  return file_->read_rows(path, first, count);
}

}  // namespace rotorgas
