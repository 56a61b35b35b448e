#include "observe/statistics/tally.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>

namespace rotorgas {

void Tally::clear() {
  for (ExactSum& sum : sums) sum.clear();
  std::ranges::fill(counts, 0);
  peak = 0;
}

struct SharedTally::Copies : tbb::enumerable_thread_specific<Tally> {
  using enumerable_thread_specific::enumerable_thread_specific;
};

SharedTally::SharedTally(std::size_t sums, std::size_t counts)
    : copies_(std::make_unique<Copies>([=] {
        return Tally{std::vector<ExactSum>(sums), std::vector<std::int64_t>(counts)};
      })) {}

SharedTally::~SharedTally() = default;

Tally& SharedTally::local() { return copies_->local(); }

Tally& SharedTally::gather() {
  Tally& all = local();
  for (Tally& other : *copies_) {
    if (&other == &all) continue;
    for (std::size_t k = 0; k < all.sums.size(); ++k) all.sums[k] += other.sums[k];
    for (std::size_t k = 0; k < all.counts.size(); ++k) all.counts[k] += other.counts[k];
    all.peak = std::max(all.peak, other.peak);
    other.clear();
  }
  return all;
}

std::vector<double> SharedTally::take_sums() {
  Tally& all = gather();
  std::vector<double> values(all.sums.size());
  std::ranges::transform(all.sums, values.begin(), &ExactSum::value);
  all.clear();
  return values;
}

void SharedTally::serialize(Archive& archive, const std::string& name) {
  Tally& all = gather();
  std::vector<std::int64_t> words = all.counts;
  words.push_back(std::bit_cast<std::int64_t>(all.peak));
  for (const ExactSum& sum : all.sums) std::ranges::copy(sum.words(), std::back_inserter(words));
  archive.fixed(name, words);
  if (!archive.restores()) return;

  std::copy_n(words.begin(), all.counts.size(), all.counts.begin());
  all.peak = std::bit_cast<double>(words[all.counts.size()]);
  auto rest = std::span(words).subspan(all.counts.size() + 1);
  for (ExactSum& sum : all.sums) {
    sum = ExactSum::from_words(rest.first(ExactSum::word_count));
    rest = rest.subspan(ExactSum::word_count);
  }
}

}  // namespace rotorgas
