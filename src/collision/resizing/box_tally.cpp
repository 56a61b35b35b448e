#include "collision/resizing/box_tally.hpp"

namespace rotorgas {
namespace {

auto sums_of(auto& tally) {
  return std::array{tally.virial.data(), &tally.virial[1], &tally.virial[2], &tally.work,
                    &tally.gained};
}

}  // namespace

void BoxTally::add(const EventRules& rules, const EventKey& key, const Motion& first,
                   const Outcome& outcome) {
  const EpochFrame& frame = rules.frame();
  const Vec3 impulse = outcome.impulse;
  if (key.second == kick_partner) return work.add(dot(impulse, frame.strain_at(first, key.time)));
  Vec3 lever = outcome.separation;
  if (key.is_on_wall() && rules.face_of(key).curve) {
    const CurvedWall& curve = *rules.face_of(key).curve;
    const Vec3 contact = curve.centre_at(key.time) + outcome.separation;
    const Vec3 out = normalized(each_times(outcome.separation, curve.across));
    lever = first.at(key.time) + frame.fallen(key.time) - contact -
            out * rules.face_of(key).wave(key.time).height;
    work.add(dot(impulse, frame.strain_at(contact, key.time)));
  } else if (key.is_on_wall()) {
    const Face& wall = rules.face_of(key);
    const Vec3 place = first.at(key.time) + frame.fallen(key.time);
    lever[wall.axis] =
        wall.inward * (wall.height_of(place[wall.axis], key.time) - wall.wave(key.time).height);
    work.add(dot(impulse, frame.strain_at(wall, first, -outcome.separation, key.time)));
  } else if (frame.image_recedes(key.image)) {
    work.add(dot(impulse, frame.image_velocity(key.image)));
  }
  if (rules.box().axes_apart) {
    for (std::size_t k = 0; k < 3; ++k) virial[k].add(impulse[k] * lever[k]);
  } else {
    virial[0].add(dot(impulse, lever));
  }
  if (outcome.energy_change != 0 && !outcome.from_bath) gained.add(outcome.energy_change);
  flights += key.has_two_bodies() ? 2 : 1;
}

BoxTally& BoxTally::operator+=(const BoxTally& other) {
  for (std::size_t k = 0; k < sums_of(other).size(); ++k) *sums_of(*this)[k] += *sums_of(other)[k];
  flights += other.flights;
  return *this;
}

std::vector<std::int64_t> BoxTally::words() const {
  std::vector all{flights};
  for (const ExactSum* sum : sums_of(*this)) std::ranges::copy(sum->words(), back_inserter(all));
  return all;
}

BoxTally BoxTally::from_words(std::span<const std::int64_t> words) {
  BoxTally tally{.flights = words[0]};
  words = words.subspan(1);
  for (ExactSum* sum : sums_of(tally)) {
    *sum = ExactSum::from_words(words.first(ExactSum::word_count));
    words = words.subspan(ExactSum::word_count);
  }
  return tally;
}

}  // namespace rotorgas
