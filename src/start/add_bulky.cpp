// Random sequential addition of bulky bodies, in rounds as in redraw_overlapping(). How rare free
// places are depends on the shapes far more than on the packing: rods 100 diameters long find none
// at 0.03. So each round measures that, and the bodies shrink when the rest would cost too much.

#include <algorithm>
#include <numeric>
#include <utility>

#include "overlap/body_search.hpp"
#include "spatial/shares.hpp"
#include "start/interruption.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

class BulkyAddition {
 public:
  BulkyAddition(const Physics& physics, const Confines& confines, std::vector<Body>& bodies)
      : physics_(physics),
        confines_(confines),
        bodies_(bodies),
        waiting_(spatial_order(physics, bodies)) {
    placed_.reserve(bodies.size());
  }

  /// Adds bodies of `scale` times their size while that is cheap. Returns whether none are left.
  bool add_at(double scale) {
    // In tries for each body of the gas. Shrinking the bodies and growing them again costs about as
    // much.
    constexpr std::size_t most_tries = 24;
    for (int round = 0; round < 48 && !waiting_.empty(); ++round) {
      InterruptibleStart::check(waiting_.size(), "still to add");
      const auto [tries, found] = find_places(scale);
      keep_places(scale);
      if (waiting_.size() * tries > most_tries * bodies_.size() * std::max<std::size_t>(found, 1)) {
        break;
      }
    }
    return waiting_.empty();
  }

 private:
  void for_each_waiting(auto&& step) const {
    const std::size_t shares = std::min(waiting_.size(), share_count(64 * waiting_.size()));
    for_each_share(waiting_.size(), shares, [&](std::size_t begin, std::size_t end) {
      for (std::size_t w = begin; w < end; ++w) step(w, waiting_[w]);
    });
  }

  /// Each waiting body looks for a place clear of the placed ones. Returns the tries of all, and
  /// how many found one.
  std::pair<std::size_t, std::size_t> find_places(double scale) {
    const BodySearch search(physics_.box, trees_, placed_, scale);
    const BodySearch::Filter all = [](std::uint32_t) { return true; };
    // The last few may try for longer, since a round costs something for each placed body anyway.
    const std::size_t most = std::clamp<std::size_t>(bodies_.size() / waiting_.size(), 8, 1024);
    std::vector<std::size_t> tries(waiting_.size());
    clear_.assign(waiting_.size(), 0);
    for_each_waiting([&](std::size_t w, std::uint32_t i) {
      Random random(physics_, Purpose::placement, i, draws_);
      while (clear_[w] == 0 && tries[w] < most) {
        ++tries[w];
        clear_[w] = draw_place(physics_, confines_, walls_, random, bodies_[i]) &&
                    !search.any_near(BodyPose::of(bodies_[i]), starting_gap, all);
      }
    });
    ++draws_;
    return {std::reduce(tries.begin(), tries.end()), std::ranges::count(clear_, 1)};
  }

  /// Where two chose the same place, the larger one stays.
  void keep_places(double scale) {
    std::vector<BodyPose> chosen;
    std::vector<std::uint32_t> choosers;
    for (std::size_t w = 0; w < waiting_.size(); ++w) {
      if (clear_[w] == 0) continue;
      chosen.push_back(BodyPose::of(bodies_[waiting_[w]]));
      choosers.push_back(waiting_[w]);
    }
    const auto rank = [&](std::uint32_t i) { return rank_of(physics_, bodies_[i]); };
    const BodySearch search(physics_.box, trees_, chosen, scale);
    for_each_waiting([&](std::size_t w, std::uint32_t i) {
      const auto outranks = [&, own = rank(i)](std::uint32_t k) { return rank(choosers[k]) < own; };
      if (clear_[w] != 0 && search.any_near(BodyPose::of(bodies_[i]), starting_gap, outranks)) {
        clear_[w] = 0;
      }
    });
    std::size_t left = 0;
    for (std::size_t w = 0; w < waiting_.size(); ++w) {
      if (clear_[w] != 0) {
        placed_.push_back(BodyPose::of(bodies_[waiting_[w]]));
      } else {
        waiting_[left++] = waiting_[w];
      }
    }
    waiting_.resize(left);
  }

  const Physics& physics_;
  const Confines& confines_;
  std::vector<Body>& bodies_;
  std::vector<PartTree> trees_ = part_trees(physics_);
  std::vector<Boundary> walls_ = boundaries(physics_);
  std::vector<std::uint32_t> waiting_;
  std::vector<std::uint8_t> clear_;  ///< whether each waiting body has a place in this round
  std::vector<BodyPose> placed_;
  std::uint64_t draws_ = 0;  ///< the minimiser's begin at 1000
};

}  // namespace

double add_bulky_bodies(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies) {
  BulkyAddition addition(physics, confines, bodies);
  double scale = 1;
  for (int stage = 0; stage < 16 && !addition.add_at(scale); ++stage) scale *= 0.8;
  return scale;
}

}  // namespace rotorgas
