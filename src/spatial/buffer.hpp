#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace rotorgas {

/// Starts to bring `address` into cache.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or the compiler drops a function that does nothing else
}

/// Room on the stack for values that are set later, so that none is first given its default.
template <class T, std::size_t Size>
union Unset {
  Unset() {}  // NOLINT(modernize-use-equals-default): that one would be deleted

  T values[Size];
};

/// An array that starts uninitialised, so pages that are never used take no memory, and the threads
/// that use the others touch them first.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : size_(size) {
    // Searches jump about, and miss the TLB far less on huge pages. Those are mapped directly, so
    // that they go back to the system at once.
    const std::size_t bytes = (size * sizeof(T) / line_pair + 1) * line_pair;
    if (bytes < huge_page) {
      memory_ = {std::aligned_alloc(line_pair, bytes), Free{0}};
      data_ = static_cast<T*>(memory_.get());
      if (data_ == nullptr) throw std::bad_alloc();
      return;
    }
    std::size_t mapped = bytes + huge_page;
    void* first = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (first == MAP_FAILED) throw std::bad_alloc();
    memory_ = {first, Free{mapped}};
    data_ = static_cast<T*>(std::align(huge_page, bytes, first, mapped));
#ifdef MADV_HUGEPAGE
    madvise(data_, bytes, MADV_HUGEPAGE);
#endif
  }

  /// Makes room for at least `size` values, and keeps the first `kept`.
  void ensure_size(std::size_t size, std::size_t kept = 0) {
    if (size > size_) [[unlikely]]
      grow(size, kept);
  }

  std::size_t size() const { return size_; }
  T* data() const { return data_; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  static constexpr std::size_t line_pair = 128;
  static constexpr std::size_t huge_page = std::size_t{1} << 21U;

  struct Free {
    std::size_t mapped;

    void operator()(void* memory) const {
      if (mapped == 0) return std::free(memory);
      munmap(memory, mapped);
    }
  };

  [[gnu::noinline]] void grow(std::size_t size, std::size_t kept) {
    Buffer larger(size + size / 2);
    std::copy_n(data_, kept, larger.data_);
    *this = std::move(larger);
  }

  std::unique_ptr<void, Free> memory_{nullptr, Free{0}};
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace rotorgas
