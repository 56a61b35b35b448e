// The curves of a run or of an ensemble's points, over any span.

#include "analysis/json.hpp"
#include "analysis/summary.hpp"
#include "migrate/stored_files.hpp"
#include "observe/measurement.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

/// As lists within lists, from the dimension `depth` on.
Json nested(const double*& value, const std::vector<std::size_t>& shape, std::size_t depth) {
  if (depth == shape.size()) return *value++;
  Json list = Json::array();
  for (std::size_t k = 0; k < shape[depth]; ++k) list.push_back(nested(value, shape, depth + 1));
  return list;
}

Json curves_object(const NamedArrays& arrays) {
  Json all = Json::object();
  for (const auto& [path, array] : arrays.arrays) {
    if (!path.ends_with(span_path) && declared_output(path).combine != Combine::none) continue;
    const std::vector<double> numbers = numbers_of(array);
    const double* first = numbers.data();
    all[path] = nested(first, array.shape, 0);
  }
  return all;
}

}  // namespace

std::string curves_json(const std::filesystem::path& source, const TimeSpan& span) {
  Json all;
  if (is_ensemble(source)) {
    for_each_point(source, span, [&](const PointResults& point) {
      all["points"].push_back({{"id", point.id}, {"curves", curves_object(point.arrays)}});
    });
  } else {
    const StoredRun run(source);
    const Config config = parse_stored_config(run.config_text());
    const Blocks blocks = migrate::read_blocks(config, run, run.format());
    all["curves"] = curves_object(measure(config, blocks, run, span).curves);
  }
  return json_text(all, -1);
}

}  // namespace rotorgas
