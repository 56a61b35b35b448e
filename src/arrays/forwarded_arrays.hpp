#pragma once

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Arrays that other sources hold.
class ForwardedArrays : public ArraySource {
 public:
  bool contains(const std::string& path) const override { return holding(path).contains(path); }
  std::vector<std::size_t> shape(const std::string& path) const final {
    return holding(path).shape(path);
  }
  Array read(const std::string& path) const final { return holding(path).read(path); }
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const final {
    return holding(path).read_rows(path, first, count);
  }

 private:
  /// The source to ask for `path`.
  virtual const ArraySource& holding(const std::string& path) const = 0;
};

}  // namespace rotorgas
