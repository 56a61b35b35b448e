#include "spatial/sieve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rotorgas {
namespace {

/// Vectors may read and write this far past the end of a list.
constexpr std::size_t overrun = 32;

}  // namespace

void BallBatch::resize(std::size_t count) {
  size = count;
  if (count + overrun <= level.size()) return;
  for (Buffer<Quad>* field : {&place, &motion, &span}) field->ensure_size(count + overrun);
  for (Buffer<float>& field : centre) field.ensure_size(count + overrun);
  for (Buffer<float>& field : half) field.ensure_size(count + overrun);
  level.ensure_size(count + overrun);
}

void Sieve::Passes::reserve(std::size_t count) {
  for (Buffer<std::uint32_t>* field : {&bits, &first_slot, &ball}) {
    field->ensure_size(count + overrun, size);
  }
}

Sieve::Sieve(std::vector<SieveLevel> grids, const FlightFilter& flights)
    : levels(std::move(grids)), filter(flights), located(levels.size()) {
  if (levels[0].gridless) {
    add_page();
    proxies[0] = {};
    return;
  }
  for (const SieveLevel& level : levels) {
    first_cells.push_back(static_cast<std::uint32_t>(cell_count_));
    std::size_t count = 1;
    for (const SieveLevel::Axis& axis : level.axes) count *= axis.stored();
    cell_count_ += count;
    if (level.axes[2].width > 0) corners = 8;
  }
  cells = Buffer<SieveCell>(cell_count_ + cell_count_ / 2);
  boxes = Buffer<CellBoxes>(cells.size());
  proxies = Buffer<Proxy>(cells.size() * SieveCell::slots);
  std::fill_n(cells.data(), cell_count_, SieveCell{});
  std::fill_n(boxes.data(), cell_count_, CellBoxes{});
  proxies[0] = {};
  cold = cell_count_ > 1500;
}

SieveHits& Sieve::search(const BallBatch& balls, std::span<const SieveTurn> turns) {
  const std::size_t groups = balls.size / Located::size + 1;
  if (levels[0].gridless) {
    measured.ensure_size(groups);
  } else {
    for (Buffer<Located>& each : located) each.ensure_size(groups);
  }
  const std::size_t pairs = (levels[0].gridless ? sift_all_balls : sift_balls)(*this, balls, turns);
  passed += static_cast<std::int64_t>(pairs);
  for (auto* field : {&hits.own, &hits.other, &hits.bucket}) field->ensure_size(pairs + overrun);
  filter_flights(*this, balls, pairs);
  return hits;
}

std::uint32_t Sieve::spill(std::uint32_t cell) {
  if (cells[cell].more != 0) return cells[cell].more;
  if (spare_cells.empty()) {
    cells.ensure_size(cell_count_ + 1, cell_count_);
    proxies.ensure_size((cell_count_ + 1) * SieveCell::slots, cell_count_ * SieveCell::slots);
    boxes.ensure_size(cell_count_ + 1, cell_count_);
    cells[cell_count_] = {};
    boxes[cell_count_] = {};
    spare_cells.push_back(static_cast<std::uint32_t>(cell_count_++));
  }
  cells[cell].more = spare_cells.back();
  spare_cells.pop_back();
  return cells[cell].more;
}

void Sieve::add_page() {
  const std::size_t before = pages.size();
  pages.emplace_back();
  cells.ensure_size(2 * pages.size(), 2 * before);
  proxies.ensure_size(pages.size() * BoxPage::slots, before * BoxPage::slots);
  std::fill_n(&cells[2 * before], 2, SieveCell{});
}

void Sieve::pass_widely(std::size_t level, const BallBatch& balls, std::uint32_t ball,
                        bool hidden) {
  std::array<std::vector<std::uint32_t>, 3> sides;
  std::uint32_t stride = 1;
  for (std::size_t k = 0; k < 3; ++k) {
    const SieveLevel::Axis& axis = levels[level].axes[k];
    const double middle = static_cast<double>(balls.centre[k][ball]) * axis.cells;
    const double reach =
        axis.width > 0 ? (balls.half[k][ball] + axis.rounding + axis.reach) / axis.width : 0;
    const double half = std::min<double>(reach, axis.cells);
    const auto last = static_cast<std::int32_t>(std::floor(middle + half));
    for (auto at = static_cast<std::int32_t>(std::floor(middle - half)); at <= last; ++at) {
      const std::int32_t local = (at + 3 * axis.cells - axis.first) % axis.cells;
      sides[k].push_back(stride * (std::min(local, axis.count - 1) & axis.mask));
    }
    std::ranges::sort(sides[k]);
    sides[k].erase(std::unique(sides[k].begin(), sides[k].end()), sides[k].end());
    stride *= axis.stored();
  }
  for (const std::uint32_t z : sides[2]) {
    for (const std::uint32_t y : sides[1]) {
      for (const std::uint32_t x : sides[0]) {
        for (std::uint32_t at = first_cells[level] + x + y + z; at != 0; at = cells[at].more) {
          passes.reserve(passes.size + 1);
          passes.bits[passes.size] = cells[at].bits[hidden ? 1 : 0];
          passes.first_slot[passes.size] = at * SieveCell::slots;
          passes.ball[passes.size] = ball;
          passes.size += passes.bits[passes.size] != 0 ? 1 : 0;
        }
      }
    }
  }
}

}  // namespace rotorgas
