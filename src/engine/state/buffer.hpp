#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace rotorgas {

/// Starts to bring `address` into cache.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or the compiler drops a function that does nothing else
}

/// An array that starts uninitialised, so pages that are never used take no memory, and the threads
/// that use the others touch them first.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : size_(size) {
    // Searches jump about, and miss the TLB far less on huge pages.
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    const std::size_t wanted = size * sizeof(T) + 1;
    const std::size_t alignment = wanted >= 3 * huge_page / 2 ? huge_page : 64;
    const std::size_t bytes = (wanted + alignment - 1) / alignment * alignment;
    data_.reset(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!data_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page) madvise(data_.get(), bytes, MADV_HUGEPAGE);
#endif
  }

  /// Grows to at least `size` values. If that takes more memory, the old values are lost.
  void ensure_size(std::size_t size) {
    if (size <= size_) return;
    data_.reset();
    *this = Buffer(size);
  }

  /// Gives the memory back to the system until it is next touched. The values are lost.
  void release() {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* first = data_.get();
    std::size_t bytes = size_ * sizeof(T);
    if (std::align(page, page, first, bytes)) madvise(first, bytes / page * page, MADV_DONTNEED);
  }

  std::size_t size() const { return size_; }
  T* data() const { return data_.get(); }
  T& operator[](std::size_t index) const { return data_.get()[index]; }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace rotorgas
