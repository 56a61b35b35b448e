#pragma once

#include <string>
#include <vector>

#include "observe/release_0_1.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Saves values or restores them, so that one function lists a state for both. A piece of state
/// that a checkpoint is too old to have keeps the value that it was constructed with.
class Archive {
 public:
  static Archive saving(NamedArrays& into) { return {&into, nullptr}; }
  static Archive restoring(const NamedArrays& from) { return {nullptr, &from}; }

  bool restores() const { return from_ != nullptr; }

  /// Whether the checkpoint being restored is from before there was such state.
  bool lacks(const std::string& name) const {
    return restores() && !from_->arrays.contains(path(name)) && !release_0_1::has_state(name);
  }

  template <class T>
  void value(const std::string& name, T& value) {
    if (lacks(name)) return;
    if (restores()) {
      value = from_->value<T>(path(name));
    } else {
      into_->put_value(path(name), value);
    }
  }

  /// A list that has its right size already.
  template <class T>
  void fixed(const std::string& name, std::vector<T>& values) {
    if (lacks(name)) return;
    if (restores()) {
      values = from_->get<T>(path(name), values.size());
    } else {
      into_->put(path(name), values);
    }
  }

  /// A list of any number of rows, each `width` long.
  template <class T>
  void rows(const std::string& name, std::vector<T>& values, std::size_t width) {
    if (lacks(name)) return;
    if (restores()) values.resize(from_->at(path(name)).as<T>().size() / width * width);
    fixed(name, values);
  }

  /// An array of the run's own output, if it is being restored with the state.
  const Array* output(const std::string& path) const {
    return restores() && from_->arrays.contains(path) ? &from_->at(path) : nullptr;
  }

 private:
  Archive(NamedArrays* into, const NamedArrays* from) : into_(into), from_(from) {}
  static std::string path(const std::string& name) { return "observe/" + name; }

  NamedArrays* into_;
  const NamedArrays* from_;
};

}  // namespace rotorgas
