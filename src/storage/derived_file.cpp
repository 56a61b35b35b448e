#include "storage/derived_file.hpp"

#include <algorithm>
#include <cerrno>
#include <string>

#include "rotorgas/model/remedies.hpp"
#include "storage/disk.hpp"

namespace rotorgas {

DerivedFile::DerivedFile(const std::filesystem::path& file, bool replace)
    : file_(storage::prepare_output(file)), temporary_(storage::temporary_for(file_)) {
  if (storage::is_present(file_) && !replace) {
    const auto start = storage::read_bytes(file_, 1024);
    if (!start.empty() && std::search(start.begin(), start.end(), derived_mark.begin(),
                                      derived_mark.end()) == start.end()) {
      throw Advised<InputError>({file.string() + " exists, and is no earlier page or export; ",
                                 Remedy::replace, " replaces it"});
    }
  }
  stream_.open(temporary_, std::ios::binary);
  check();
}

DerivedFile::~DerivedFile() {
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

void DerivedFile::check() const {
  if (!stream_) storage::cannot_write(file_, errno);
}

void DerivedFile::write(std::string_view bytes) {
  stream_ << bytes;
  size_ += bytes.size();
  check();
}

void DerivedFile::rewrite_start(std::string_view bytes) {
  stream_.seekp(0) << bytes;
  stream_.seekp(0, std::ios::end);
  check();
}

void DerivedFile::finish() {
  stream_.close();
  check();
  storage::replace_file(temporary_, file_, false);
}

}  // namespace rotorgas
