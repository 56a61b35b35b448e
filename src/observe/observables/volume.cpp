// The size of a box that resizes: its course, and under a pressure its mean and its variance.

#include "observe/volume.hpp"

#include <fmt/core.h>

#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "observe/observable.hpp"
#include "observe/register.hpp"
#include "observe/span.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t fewest_bodies = 8;

struct VolumeColumn {
  enum : std::size_t { volume, square, edges, count = edges + 3 };
};

const TableKind volume_table{
    .name = "volume",
    .description = "The integrals of the volume and of its square, and of each edge at the looks"};

class Volume final : public Observable {
 public:
  explicit Volume(const RunContext& context)
      : context_(context), sums_(context.blocks.table(volume_table, VolumeColumn::count)) {}

  bool attends(const Stop& when) const override {
    return Observable::attends(when) || when.ends_block;
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const BoxState box = context_.box_state.value_or(BoxState{});
    if (when.weight.looks()) {
      sums_.add(std::array{0.0, 0.0, box.size.x, box.size.y, box.size.z}, when.weight.time);
    }
    if (when.ends_block) {
      const double first = context_.first_box.volume();
      sums_.add_growth(
          std::array{box.volume_integral,
                     box.square_integral + first * (2 * box.volume_integral - first * when.time)});
    }
    if (!when.is_sample) return;
    rows.put(packing_path, std::vector{context_.physics.packing_fraction()}, {},
             packing_description);
  }

 private:
  const RunContext& context_;
  BlockSums& sums_;
};

std::unique_ptr<Observable> make_volume(const RunContext& context) {
  return context.physics.box.resizes() ? construct<Volume>(context) : nullptr;
}

void average_volume(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(volume_table, VolumeColumn::count);
  if (!columns || !physics.box.pressure) return;
  const std::size_t time = averages.time();
  const std::size_t volume = (*columns)(VolumeColumn::volume);
  const std::size_t square = (*columns)(VolumeColumn::square);
  averages.put("density",
               {.formula = ratio_of(time, volume, static_cast<double>(physics.body_count())),
                .course = Course::decisive});
  averages.put(
      "mean_packing_fraction",
      {.formula = ratio_of(time, volume, physics.packing_fraction() * physics.box.volume()),
       .course = Course::decisive});
  averages.put("volume_variance", {.formula = [=](const Sums& sums) {
                 const double mean = sums(volume) / sums(time);
                 return sums(square) / sums(time) - mean * mean;
               }});
}

// A few bodies swing the volume so far within one of the piston's steps that its mean is biased.
void object_to_few_bodies(Averages& averages) {
  if (!averages.physics.box.pressure || averages.physics.body_count() >= fewest_bodies) return;
  for (auto& [path, average] : averages.results) {
    if (average.scale == Scale::heat && average.looked_at) continue;
    withhold(averages, average,
             withheld(fmt::format("the piston needs at least {} bodies to hold a pressure",
                                  fewest_bodies)));
  }
}

// The temperatures are held, and all else follows the box.
void object_to_box(Averages& averages) {
  object_to_few_bodies(averages);
  const std::optional<Compression>& compression = averages.physics.box.compression;
  if (!compression || averages.is_named) return;
  for (auto& [path, average] : averages.results) {
    if (average.course >= Course::free) continue;
    // Only a series has the last value: the last block spans decades of the pressure.
    const bool has_series = average.looked_at || path == "pressure" || path == "compressibility";
    const bool ends_alike = averages.copies == 1 || compression->packing_fraction;
    const std::optional<double> last =
        has_series && ends_alike ? average.verdict.last : std::nullopt;
    average.verdict = {};
    if (average.looked_at && average.scale == Scale::heat) continue;
    withhold(averages, average,
             withheld("it changes as the box is compressed; the series has its course, and a stage "
                      "after this one gives its mean"));
    average.verdict.last = average.verdict.withheld() ? last : std::nullopt;
  }
}

std::string pressure_obstacle(const Physics& physics) {
  return physics.box.pressure ? "" : "box.pressure";
}

}  // namespace

Vec3 mean_box_size(const Averages& averages) {
  Box box = averages.physics.box;
  const auto columns = averages.columns(volume_table, VolumeColumn::count);
  if (!columns || !(averages.sum((*columns)(VolumeColumn::edges)) > 0)) return box.size;
  for (std::size_t k = 0; k < box.dimensions; ++k)
    box.size[k] = averages.value(averages.rate_of((*columns)(VolumeColumn::edges + k)));
  const double volume = averages.value(averages.rate_of((*columns)(VolumeColumn::volume)));
  return scaled_size(box, side_of(box, volume / box.volume()));
}

ObservableKind observe_volume() {
  return {
      .make = make_volume,
      .outputs = {{packing_path}},
      .tables = {&volume_table},
      .averages = average_volume,
      .object = object_to_box,
      .quantities = {{.pattern = "density",
                      .rank = 16,
                      .headline = true,
                      .heading = "density",
                      .obstacle = pressure_obstacle},
                     {.pattern = "mean_packing_fraction",
                      .rank = 17,
                      .headline = true,
                      .heading = "packing",
                      .obstacle = pressure_obstacle},
                     {.pattern = "volume_variance", .rank = 18, .obstacle = pressure_obstacle}}};
}

}  // namespace rotorgas
