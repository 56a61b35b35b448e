#pragma once

#include <string>
#include <utility>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// The arrays under one group of a `whole`, which must outlive this, by their paths within it.
class GroupArrays final : public ArraySource {
 public:
  GroupArrays(const ArraySource& whole, std::string group)
      : whole_(whole), group_(std::move(group)) {}

  bool contains(const std::string& path) const override { return whole_.contains(group_ + path); }
  std::vector<std::size_t> shape(const std::string& path) const override {
    return whole_.shape(group_ + path);
  }
  Array read(const std::string& path) const override { return whole_.read(group_ + path); }
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override {
    return whole_.read_rows(group_ + path, first, count);
  }

 private:
  const ArraySource& whole_;
  std::string group_;
};

}  // namespace rotorgas
