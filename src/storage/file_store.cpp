#include "storage/file_store.hpp"

#include "storage/file_template.hpp"
#include "storage/file_writer.hpp"

namespace rotorgas::storage {

FileStore FileStore::for_replicas() {
  FileStore store;
  store.templates_ = std::make_shared<FileTemplates>();
  return store;
}

std::unique_ptr<ArrayFile> FileStore::open(const std::filesystem::path& file) const {
  if (templates_) return templates_->open(file);
  auto reader = std::make_unique<FileReader>(file);
  reader->verify_if_small();
  return reader;
}

std::unique_ptr<FileWriter> FileStore::create(const std::filesystem::path& temporary) const {
  return std::make_unique<FileWriter>(temporary, templates_.get());
}

}  // namespace rotorgas::storage
