#pragma once

// Arrays in memory that grow by rows, and groups of them.

#include <string>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Puts the rows of each array of `more` after those of the same path in `arrays`. One that must
/// grow gets room for at least so many `calls`.
inline void append_rows(NamedArrays& arrays, NamedArrays more, std::size_t calls = 0) {
  arrays.arrays.merge(more.arrays);
  for (const auto& [path, rows] : more.arrays) {
    Array& array = arrays.arrays.at(path);
    array.shape.at(0) += rows.shape.at(0);
    std::visit(
        [calls, &added = rows.values]<class Values>(Values& values) {
          const auto& last = std::get<Values>(added);
          if (values.capacity() < calls * last.size()) values.reserve(calls * last.size());
          values.insert(values.end(), last.begin(), last.end());
        },
        array.values);
  }
}

/// Adds `members` to `arrays`, under `group`.
inline void put_group(NamedArrays& arrays, const std::string& group, NamedArrays members) {
  while (!members.arrays.empty()) {
    auto node = members.arrays.extract(members.arrays.begin());
    node.key().insert(0, group);
    arrays.arrays.insert(std::move(node));
  }
}

/// Takes them out again.
inline NamedArrays take_group(NamedArrays& arrays, const std::string& group) {
  NamedArrays members;
  auto next = arrays.arrays.lower_bound(group);
  while (next != arrays.arrays.end() && next->first.starts_with(group)) {
    auto node = arrays.arrays.extract(next++);
    node.key().erase(0, group.size());
    members.arrays.insert(members.arrays.end(), std::move(node));
  }
  return members;
}

}  // namespace rotorgas
