#include "observe/drive_work.hpp"

#include "observe/statistics/fixed_sums.hpp"

namespace rotorgas {

DriveWork::DriveWork(const RunContext& context)
    : context_(context), drives_(drives_of(context.physics)) {}

void DriveWork::accept(std::span<const Impact> impacts) {
  for (const Drive& drive : drives_) {
    if (!drive.column) continue;
    const std::span<ExactSum> sum = std::span(work_.local().sums).subspan(*drive.column);
    // A flow works in every event, and rounded terms are quicker to add.
    FixedSums<1> rounded(context_.highest_energy * 0x1p-20, sum);
    for (const Impact& impact : impacts) {
      if (!drive.flow && impact.kind == Impact::Kind::bodies) continue;
      const std::size_t other = impact.kind == Impact::Kind::bodies ? 1 : 0;
      const double work =
          drive.work(impact, impact.time - began_,
                     {context_.inverse_mass(impact, 0), context_.inverse_mass(impact, other)});
      drive.flow ? rounded.add({work}, std::abs(work)) : sum[0].add(work);
    }
  }
}

void DriveWork::look(std::span<const Body> bodies) {
  for (const Drive& drive : drives_) {
    if (!drive.flow) continue;
    auto& sums = moments_.local().sums;
    for (const Body& body : bodies) {
      const auto terms = drive.flight_terms(context_.mass(body), body.velocity);
      for (std::size_t k = 0; k < terms.size(); ++k) sums[k].add(terms[k]);
    }
  }
}

const std::vector<ExactSum>& DriveWork::sample(double time) {
  const std::vector<double> moments = moments_.take_sums();
  Tally& work = work_.gather();
  for (const Drive& drive : drives_) {
    if (!drive.flow || !drive.column) continue;
    work.sums[*drive.column].add(drive.work_in_flight({moments[0], moments[1]}, time - began_));
  }
  began_ = time;
  return work.sums;
}

void DriveWork::serialize(Archive& archive) {
  work_.serialize(archive, "drive_work");
  archive.value("sample_time", began_);
}

}  // namespace rotorgas
