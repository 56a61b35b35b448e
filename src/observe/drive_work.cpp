#include "observe/drive_work.hpp"

#include "observe/statistics/fixed_sums.hpp"

namespace rotorgas {

DriveWork::DriveWork(const RunContext& context)
    : context_(context), rate_(context.physics.box.shear_rate) {}

// In flight c_y stays and c_x changes at -rate c_y. So each body at a sample tells the integral
// back to the one before as if it had met nothing, and each event corrects that for the time from
// there to itself. Neither needs any order.
void DriveWork::accept(std::span<const Impact> impacts) {
  auto& sums = work_.local().sums;
  FixedSums<1> shear(context_.highest_energy * 0x1p-20, std::span(sums).subspan(shear_column));
  for (const Impact& impact : impacts) {
    if (impact.work != 0) sums[impact.face].add(impact.work);
    if (rate_ == 0) continue;
    const double lapse = impact.time - began_;
    double stress = impact.impulse.x * impact.separation.y;
    for (std::size_t side = 0; side < (impact.kind == Impact::Kind::bodies ? 2 : 1); ++side) {
      const Vec3 push = side == 0 ? impact.impulse : -impact.impulse;
      const Vec3 mean =
          impact.velocity[side] + push * (0.5 * context_.kinds[impact.species[side]].inverse_mass);
      stress -= lapse * (push.x * mean.y + push.y * (mean.x + rate_ * lapse * mean.y));
    }
    shear.add({-rate_ * stress}, std::abs(rate_ * stress));
  }
}

void DriveWork::look(std::span<const Body> bodies) {
  if (rate_ == 0) return;
  auto& sums = moments_.local().sums;
  for (const Body& body : bodies) {
    const double momentum = context_.kinds[body.species].mass * body.velocity.y;
    sums[0].add(momentum * body.velocity.x);
    sums[1].add(momentum * body.velocity.y);
  }
}

const std::vector<ExactSum>& DriveWork::sample(double time) {
  Tally& moments = moments_.gather();
  Tally& work = work_.gather();
  const double strain = rate_ * (time - began_);
  work.sums[shear_column].add(-strain *
                              (moments.sums[0].value() + strain / 2 * moments.sums[1].value()));
  moments.clear();
  began_ = time;
  return work.sums;
}

void DriveWork::serialize(Archive& archive) {
  work_.serialize(archive, "drive_work");
  archive.value("sample_time", began_);
}

}  // namespace rotorgas
