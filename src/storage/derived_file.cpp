#include "storage/derived_file.hpp"

#include <fmt/core.h>
#include <libdeflate.h>

#include <cerrno>
#include <sstream>

#include "rotorgas/model/remedies.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

struct Seal {
  std::size_t place;
  std::string stated;
  std::string due;  ///< from the file's bytes, with `derived_seal` in that place
};

/// Of what `stream` reads from `file`.
std::optional<Seal> seal_of(std::istream&& stream, const std::filesystem::path& file = {}) {
  constexpr std::string_view tag = derived_seal.substr(0, derived_seal.rfind('_') + 1);
  std::string block(1 << 20, '\0');
  const auto read_block = [&] {
    stream.read(block.data(), std::ssize(block));
    if (!stream && !stream.eof()) storage::cannot_read(file, errno);
    block.resize(stream.gcount());
  };
  read_block();
  const std::size_t place = block.find(tag);
  if (place == std::string::npos) return std::nullopt;
  Seal seal{place, block.substr(place, derived_seal.size())};
  block.replace(place, derived_seal.size(), derived_seal);
  std::uint32_t checksum = 0;
  for (; !block.empty(); read_block()) {
    checksum = libdeflate_crc32(checksum, block.data(), block.size());
  }
  seal.due = fmt::format("{}{:08x}", tag, checksum);
  return seal;
}

std::optional<Seal> seal_of(const std::filesystem::path& file) {
  return seal_of(std::ifstream(file, std::ios::binary), file);
}

}  // namespace

std::string sealed(std::string text) {
  if (const auto seal = seal_of(std::istringstream(text))) {
    text.replace(seal->place, seal->due.size(), seal->due);
  }
  return text;
}

std::optional<bool> seal_holds(const std::string& text) {
  const auto seal = seal_of(std::istringstream(text));
  return seal ? std::optional(seal->stated == seal->due) : std::nullopt;
}

bool is_replaceable(const std::filesystem::path& file) {
  if (!storage::is_present(file) || storage::read_bytes(file, 1).empty()) return true;
  const std::optional<Seal> seal = seal_of(file);
  return seal && seal->stated == seal->due;
}

DerivedFile::DerivedFile(const std::filesystem::path& file, bool replace)
    : file_(storage::prepare_output(file)),
      temporary_(storage::temporary_for(file_)),
      replace_(replace) {
  require_replaceable();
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

void DerivedFile::require_replaceable() const {
  if (replace_ || is_replaceable(file_)) return;
  throw Advised<InputError>(
      {file_.string() + " has been changed, or is no page or export of this rotorgas; ",
       Remedy::replace, " replaces it"});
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
  stream_.flush();
  check();
  if (const auto seal = seal_of(temporary_); seal && seal->stated == derived_seal) {
    stream_.seekp(static_cast<std::streamoff>(seal->place)) << seal->due;
  }
  stream_.close();
  check();
  require_replaceable();
  storage::replace_file(temporary_, file_, false);
}

}  // namespace rotorgas
