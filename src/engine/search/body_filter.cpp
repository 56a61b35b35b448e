#include "engine/search/body_filter.hpp"

#include <algorithm>
#include <utility>

namespace rotorgas {
namespace {

constexpr unsigned table_bits = 11;

std::uint64_t pair_of(const SieveHits& hits, std::size_t k) {
  return std::uint64_t{hits.own[k]} << 32U | hits.other[k];
}

std::size_t place_of(std::uint64_t pair) { return pair * 0x9e3779b97f4a7c15U >> (64 - table_bits); }

}  // namespace

BodyFilter::BodyFilter(const EventRules& rules, const Plan& plan, const SegmentPool& segments)
    : rules_(rules), plan_(plan), segments_(segments) {
  for (std::uint32_t species = 0; plan.roomy && species < plan.covers.size(); ++species) {
    const Cover& cover = plan.covers[species];
    const BodyShape& shape = rules.species_shape(species);
    if (!shape.rod || cover.balls.size() < 2) continue;
    sticks_.resize(plan.covers.size());
    // A tip errs by at most twice this scale times what a ball does, and a proxy's radius is its
    // ball's plus that error.
    const double scale = shape.longest_arm / (2 * cover.arm);
    const double radius = shape.radius_of(0) - 2 * scale * cover.radius * (1 - 0x1p-20);
    sticks_[species] = {static_cast<float>(scale), static_cast<float>(radius / plan.unit_length)};
  }
}

void BodyFilter::thin_out(SieveHits& hits, const Sieve& sieve, std::int64_t bucket) {
  if (plan_.whole_mark == 0) return thin_out_wholes(hits, sieve, bucket);
  const auto append = [](SieveHits& to, const SieveHits& from, std::size_t k, std::uint32_t mark) {
    to.own[to.size] = from.own[k] | mark;
    to.other[to.size] = from.other[k] | mark;
    to.bucket[to.size++] = from.bucket[k];
  };
  const std::uint32_t mark = plan_.whole_mark;
  for (auto* list : {&wholes_.own, &wholes_.other, &wholes_.bucket}) list->ensure_size(hits.size);
  wholes_.size = 0;
  for (std::size_t k = 0, count = std::exchange(hits.size, 0); k < count; ++k) {
    const bool whole = (hits.own[k] & mark) == mark || (hits.other[k] & mark) == mark;
    append(whole ? wholes_ : hits, hits, k, 0);
  }
  if (wholes_.size > 0) thin_out_wholes(wholes_, sieve, bucket);
  for (std::size_t k = 0; k < wholes_.size; ++k) append(hits, wholes_, k, mark);
}

void BodyFilter::thin_out_wholes(SieveHits& hits, const Sieve& sieve, std::int64_t bucket) {
  merge(hits);
  if (!sticks_.empty()) put_off_sticks(hits, sieve, bucket);
}

// A pair that another has pushed out of the table is only searched twice, or too soon.
void BodyFilter::merge(SieveHits& hits) {
  known_.resize(std::size_t{1} << table_bits);
  const std::uint32_t bits = segments_.layout.owner_bits() | segments_.layout.version_bits();
  std::uint32_t* const own = hits.own.data();
  std::uint32_t* const other = hits.other.data();
  std::uint32_t* const buckets = hits.bucket.data();
  const std::size_t count = hits.size;
  Known* const table = known_.data();
  std::size_t kept = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t first = own[kept] = own[k] & bits;
    const std::uint32_t second = other[kept] = other[k] & bits;
    const std::uint64_t pair = std::uint64_t{first} << 32U | second;
    Known& known = table[place_of(pair)];
    // All ones if the pair is new, by arithmetic that no compiler turns into a branch.
    const std::uint64_t change = known.pair ^ pair;
    const auto is_new =
        static_cast<std::uint32_t>(static_cast<std::int64_t>(change | (0 - change)) >> 63U);
    known.bucket = std::min(buckets[k], known.bucket | is_new);
    known.pair = pair;
    kept += is_new % 2;
  }
  // Only the last of a pair's hits to be kept finds it in the table, so the list is read backwards.
  for (std::size_t k = kept; k-- > 0;) {
    const std::uint64_t pair = pair_of(hits, k);
    const Known known = std::exchange(known_[place_of(pair)], {});
    buckets[k] = known.pair == pair ? known.bucket : 0;
  }
  hits.size = kept;
}

void BodyFilter::put_off_sticks(SieveHits& hits, const Sieve& sieve, std::int64_t bucket) {
  pairs_.ensure_size(hits.size);
  places_.ensure_size(hits.size);
  buckets_.ensure_size(hits.size + 16);
  const double per_time = plan_.unit_speed / plan_.unit_length;
  const double first_bucket = static_cast<double>(bucket) + 0x1p-10;
  const HandleLayout layout = segments_.layout;
  const auto stick_of = [&](const Motion& motion) {
    Stick stick = sticks_[sticks_.size() == 1 ? 0 : motion.species];
    if (rules_.has_sizes) stick.radius *= static_cast<float>(rules_.shape(motion).scale);
    return stick;
  };
  std::size_t count = 0;
  for (std::size_t k = 0; k < hits.size; ++k) {
    const std::array index{layout.index(hits.own[k]), layout.index(hits.other[k])};
    const Segment& a = segments_[index[0]];
    const Segment& b = segments_[index[1]];
    const Stick first = stick_of(a.motion);
    const Stick second = stick_of(b.motion);
    if (first.scale == 0 || second.scale == 0) continue;
    StickPair& pair = pairs_[count];
    places_[count++] = static_cast<std::uint32_t>(k);
    for (std::size_t side = 0; side < 2; ++side) {
      const std::uint32_t* homes = segments_.homes(index[side]);
      pair.proxies[side] = {&sieve.proxies[homes[1]], &sieve.proxies[homes[homes[0]]]};
    }
    const double from = std::max(a.from, b.from);
    pair.span = {{static_cast<float>((from - plan_.begin) * per_time),
                  static_cast<float>((std::min(a.end, b.end) - from) * per_time),
                  static_cast<float>((from - plan_.begin) * plan_.per_width - first_bucket),
                  first.radius + second.radius}};
    pair.scales = {{first.scale, second.scale}};
  }
  bound_sticks(plan_.filter, {pairs_.data(), count}, buckets_.data());
  for (std::size_t k = 0; k < count; ++k) {
    hits.bucket[places_[k]] = std::max(hits.bucket[places_[k]], buckets_[k]);
  }
  std::size_t kept = 0;
  for (std::size_t k = 0; k < hits.size; ++k) {
    const std::uint32_t later = hits.bucket[kept] = hits.bucket[k];
    hits.own[kept] = hits.own[k];
    hits.other[kept] = hits.other[k];
    kept += later != none ? 1 : 0;
  }
  hits.size = kept;
}

}  // namespace rotorgas
