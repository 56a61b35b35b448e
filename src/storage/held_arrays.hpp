#pragma once

#include <algorithm>

#include "storage/layout.hpp"

namespace rotorgas {

/// Arrays in memory, to read as those of a run are. Any other path is looked for in the `rest`.
class HeldArrays final : public ArraySource {
 public:
  explicit HeldArrays(const NamedArrays& held, const ArraySource* rest = nullptr)
      : held_(held), rest_(rest) {}

  bool contains(const std::string& path) const override {
    return passes_on(path) ? rest_->contains(path) : held_.arrays.contains(path);
  }
  std::vector<std::size_t> shape(const std::string& path) const override {
    return passes_on(path) ? rest_->shape(path) : held_.at(path).shape;
  }
  Array read(const std::string& path) const override {
    return passes_on(path) ? rest_->read(path) : held_.at(path);
  }
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override {
    if (passes_on(path)) return rest_->read_rows(path, first, count);
    const storage::Layout layout = storage::layout_of(held_.at(path));
    Array rows = storage::blank_array(layout, count);
    const std::size_t width = layout.row_bytes();
    std::ranges::copy(storage::bytes_of(held_.at(path)).subspan(first * width, count * width),
                      storage::bytes_of(rows).begin());
    return rows;
  }

 private:
  bool passes_on(const std::string& path) const {
    return rest_ != nullptr && !held_.arrays.contains(path);
  }

  const NamedArrays& held_;
  const ArraySource* rest_;
};

}  // namespace rotorgas
