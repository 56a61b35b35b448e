#include "engine/state/segment_pool.hpp"

#include <bit>
#include <new>

namespace rotorgas {

SegmentPool::SegmentPool(std::size_t count, std::size_t most_balls, HandleLayout handles)
    : layout(handles), homes_stride_(most_balls + 1), chains_(std::bit_ceil(count / 2 + 1)) {
  std::fill_n(chains_.data(), chains_.size(), none);
  resize(count);
}

void SegmentPool::resize(std::size_t capacity) {
  if (capacity > layout.index(none)) throw std::bad_alloc();
  capacity_ = capacity;
  const auto grow = [&]<class T>(Buffer<T>& values, std::size_t each) {
    Buffer<T> larger(capacity * each);
    std::copy_n(values.data(), used_ * each, larger.data());
    values = std::move(larger);
  };
  grow(segments_, 1);
  grow(homes_, homes_stride_);
  for (Buffer<std::uint32_t>* values : {&versions_, &spare_, &next_}) grow(*values, 1);
}

}  // namespace rotorgas
