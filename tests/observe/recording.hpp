#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <type_traits>

#include "observe/observables.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {

/// Bodies in a list, shown in parallel batches.
class BodyList final : public BodySource {
 public:
  std::vector<Body> list;
  std::size_t batch = 64;

  std::size_t body_count() const override { return list.size(); }
  void visit(const Visitor& visitor) const override {
    tbb::parallel_for(std::size_t{0}, list.size(), batch, [&](std::size_t first) {
      visitor(std::span(list).subspan(first, std::min(batch, list.size() - first)));
    });
  }
};

/// What a run's file would hold.
class Recording final : public ArraySource {
 public:
  NamedArrays all;

  void append(const NamedArrays& rows) {
    for (const auto& entry : rows.arrays) {
      const Array& added = entry.second;
      const auto [place, fresh] = all.arrays.insert(entry);
      if (fresh) continue;
      place->second.shape[0] += added.shape[0];
      std::visit(
          [&](auto& values) {
            const auto& more = std::get<std::decay_t<decltype(values)>>(added.values);
            values.insert(values.end(), more.begin(), more.end());
          },
          place->second.values);
    }
  }

  void replace(const NamedArrays& totals) {
    for (const auto& [path, array] : totals.arrays) all.arrays[path] = array;
  }

  const std::vector<double>& reals(const std::string& path) const {
    return all.at(path).as<double>();
  }
  const std::vector<std::int64_t>& integers(const std::string& path) const {
    return all.at(path).as<std::int64_t>();
  }

  bool contains(const std::string& path) const override { return all.arrays.contains(path); }
  std::vector<std::size_t> shape(const std::string& path) const override {
    return all.at(path).shape;
  }
  Array read(const std::string& path) const override { return all.at(path); }
  Array read_rows(const std::string& path, std::size_t first, std::size_t count) const override {
    const std::vector<double> numbers = numbers_of(read(path));
    const std::size_t width = numbers.size() / shape(path)[0];
    const double* start = &numbers[first * width];
    return {std::vector(start, start + count * width), {count, width}};
  }
};

}  // namespace rotorgas
