#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Numbers in row-major order, or a text.
struct Array {
  std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<float>, std::string>
      values;
  std::vector<std::size_t> shape;  ///< empty for one number or a text
  std::string description;

  /// The values, which must be of type T.
  template <class T>
  const std::vector<T>& as() const {
    if (const auto* typed = std::get_if<std::vector<T>>(&values)) return *typed;
    throw InputError("a stored array holds another type of value than expected");
  }
  bool operator==(const Array&) const = default;
};

/// Arrays by path, such as "series/energy": the form in which any part saves its state or hands
/// over its output, so that storage need not know what they mean.
class NamedArrays {
 public:
  std::map<std::string, Array> arrays;

  /// Stores `values`; an empty `shape` makes them a list.
  template <class T>
  void put(const std::string& path, std::vector<T> values, std::vector<std::size_t> shape = {},
           std::string description = {}) {
    if (shape.empty()) shape = {values.size()};
    arrays[path] = {std::move(values), std::move(shape), std::move(description)};
  }

  template <class T>
  void put_value(const std::string& path, T value, std::string description = {}) {
    arrays[path] = {std::vector<T>{value}, {}, std::move(description)};
  }

  /// Throws InputError if there is no such array.
  const Array& at(const std::string& path) const {
    const auto found = arrays.find(path);
    if (found == arrays.end()) throw InputError("the stored state lacks the array " + path);
    return found->second;
  }

  /// The values at `path`; throws InputError unless there are exactly `size`.
  template <class T>
  const std::vector<T>& get(const std::string& path, std::size_t size) const {
    const auto& values = at(path).as<T>();
    if (values.size() != size) throw InputError("the stored array " + path + " has the wrong size");
    return values;
  }

  template <class T>
  T value(const std::string& path) const {
    return get<T>(path, 1)[0];
  }

  bool operator==(const NamedArrays&) const = default;
};

/// Arrays that are read on demand, as from a run's file.
class ArraySource {
 public:
  virtual ~ArraySource() = default;
  virtual bool contains(const std::string& path) const = 0;
  virtual std::vector<std::size_t> shape(const std::string& path) const = 0;
  virtual Array read(const std::string& path) const = 0;
  /// `count` entries of the first dimension, from `first` on.
  virtual Array read_rows(const std::string& path, std::size_t first, std::size_t count) const = 0;
};

}  // namespace rotorgas
