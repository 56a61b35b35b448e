#include "arrays/rows.hpp"

#include <utility>

namespace rotorgas {

void append_rows(NamedArrays& arrays, NamedArrays more, std::size_t calls) {
  // The two mostly have the same paths, so the next one is tried first.
  auto own = arrays.arrays.begin();
  for (auto next = more.arrays.begin(); next != more.arrays.end(); ++own) {
    const auto added = next++;
    if (own == arrays.arrays.end() || own->first != added->first) {
      own = arrays.arrays.find(added->first);
    }
    if (own == arrays.arrays.end()) {
      own = arrays.arrays.insert(more.arrays.extract(added)).position;
      continue;
    }
    own->second.shape.at(0) += added->second.shape.at(0);
    std::visit(
        [&]<class Values>(Values& values) {
          const auto& last = std::get<Values>(added->second.values);
          if (values.capacity() < calls * last.size()) values.reserve(calls * last.size());
          values.insert(values.end(), last.begin(), last.end());
        },
        own->second.values);
  }
}

void put_group(NamedArrays& arrays, const std::string& group, NamedArrays members) {
  while (!members.arrays.empty()) {
    auto node = members.arrays.extract(members.arrays.begin());
    node.key().insert(0, group);
    arrays.arrays.insert(std::move(node));
  }
}

NamedArrays take_group(NamedArrays& arrays, const std::string& group) {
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
