#pragma once

#include <algorithm>

#include "storage/layout.hpp"

namespace rotorgas {

/// Arrays in memory, to read as those of a run are.
class HeldArrays final : public ArraySource {
 public:
  explicit HeldArrays(const NamedArrays& held) : held_(held) {}

  bool contains(const std::string& path) const override { return held_.arrays.contains(path); }
  std::vector<std::size_t> shape(const std::string& path) const override {
    return held_.at(path).shape;
  }
  Array read(const std::string& path) const override { return held_.at(path); }
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override {
    const storage::Layout layout = storage::layout_of(held_.at(path));
    Array rows = storage::blank_array(layout, count);
    const std::size_t width = layout.row_bytes();
    std::ranges::copy(storage::bytes_of(held_.at(path)).subspan(first * width, count * width),
                      storage::bytes_of(rows).begin());
    return rows;
  }

 private:
  const NamedArrays& held_;
};

}  // namespace rotorgas
