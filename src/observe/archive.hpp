#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Saves values or restores them, so that one function lists a state for both.
class Archive {
 public:
  /// Whether a piece of state may be absent, and then keeps the value that it was constructed with.
  using MayLack = bool (*)(const std::string& name);

  static Archive saving(NamedArrays& into) { return {&into, nullptr, nullptr}; }
  /// Without `may_lack`, any piece that is absent gives an InputError.
  static Archive restoring(const NamedArrays& from, MayLack may_lack = nullptr) {
    return {nullptr, &from, may_lack};
  }

  bool restores() const { return from_ != nullptr; }

  template <class T>
  void value(const std::string& name, T& value) {
    if (lacks(name)) return;
    if (restores()) {
      value = from_->value<T>(path(name));
    } else {
      into_->put_value(path(name), value);
    }
  }

  /// Several values, stored as one list.
  template <class T, class... More>
  void values(const std::string& name, T& first, More&... more) {
    std::vector<T> list{first, more...};
    fixed(name, list);
    auto next = list.begin();
    for (T* one : {&first, &more...}) *one = *next++;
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

  /// A list of structs, each stored as a row of the `Word`s that it is made of.
  template <class Word, class Record>
  void records(const std::string& name, std::vector<Record>& list) {
    using Row = std::array<Word, sizeof(Record) / sizeof(Word)>;
    std::vector<Word> words;
    for (const Record& record : list) {
      std::ranges::copy(std::bit_cast<Row>(record), std::back_inserter(words));
    }
    Row row{};
    rows(name, words, row.size());
    for (std::size_t k = 0; k < words.size() && restores(); k += row.size()) {
      std::copy_n(&words[k], row.size(), row.begin());
      list.push_back(std::bit_cast<Record>(row));
    }
  }

 private:
  Archive(NamedArrays* into, const NamedArrays* from, MayLack may_lack)
      : into_(into), from_(from), may_lack_(may_lack) {}
  static std::string path(const std::string& name) { return "observe/" + name; }
  bool lacks(const std::string& name) const {
    return may_lack_ != nullptr && may_lack_(name) && !from_->arrays.contains(path(name));
  }

  NamedArrays* into_;
  const NamedArrays* from_;
  MayLack may_lack_;
};

}  // namespace rotorgas
