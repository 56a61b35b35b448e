// A compression to a jam: where the pressure would diverge, and how many contacts a body has.
//
// Near a jam Z = f / (1 - y / y_J), for f degrees of freedom a body. Two pieces hit each other at a
// rate that goes as one over their gap. The gaps of contacts close as 1 / Z while the others stay,
// so the line between the two is drawn at a gap that goes as the root of that.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "observe/observable.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// Below these compressibilities, the packing is still far from its jam, and near neighbours cannot
/// be told from contacts.
constexpr double least_for_packing = 300;
constexpr double least_for_contacts = 1e4;
/// Spheres jam at 0.64 up to this rate, at 0.62 at three times that, and at 0.4 at a rate of 1.
constexpr double greatest_rate = 0.03;
/// Contacts are counted from this share of the last compressibility on.
constexpr double counted_share = 0.4;
/// A contact has at least the mean rate times this over the root of Z. With this factor the count
/// of jammed spheres is the same from Z = 1e4 to 1e8, to 2%.
constexpr double contact_threshold = 10;
/// So many impacts tell the force of a mean contact well enough.
constexpr double fewest_impacts = 30;

/// Spheres of about one size jam under the first packing without order, and between the other two
/// as a crystal with faults.
constexpr double amorphous_packing = 0.65;
constexpr std::array crystallised_packings{0.66, 0.735};

constexpr WarningKind crystallised_warning{
    "crystallised",
    "the spheres have partly crystallised, as they do in some runs and not in others, and the "
    "error "
    "covers that; a rate of 3e-3 or a spread of sizes avoids it"};

struct JamColumn {
  enum : std::size_t { runs, packing, counted_runs, contacts, count };
};

const TableKind jam_table{
    .name = "jam",
    .description =
        "The runs that jammed and their packings; those that counted contacts, and theirs",
    .timeless = true};

double jam_goal(const Physics& physics) {
  return physics.box.compression.value_or(Compression{}).compressibility.value_or(0);
}

/// The degrees of freedom of a body that contacts can take.
double freedom_of_places(const Physics& physics) {
  double turns = 0;
  for (const Species& kind : physics.species) {
    turns += static_cast<double>(kind.count) *
             std::min(kind.shape->smooth_freedom, physics.box.flat() ? 1 : 3);
  }
  return static_cast<double>(physics.box.dimensions) +
         turns / static_cast<double>(physics.body_count());
}

bool has_like_spheres(const Physics& physics) {
  double greatest = 0;
  for (const Species& kind : physics.species) {
    if (kind.count == 0) continue;
    if (kind.has_axis()) return false;
    greatest = std::max(greatest, kind.reach() * kind.greatest_scale());
  }
  return !physics.box.flat() && 2 * greatest < 1.2 * physics.diameter();
}

/// Two bodies, or a body and a wall by the complement of its face, and where they touch.
using Touching = std::array<std::int64_t, 3>;

/// The mean contacts of the bodies that are held, once those with fewer than `least` have been
/// taken away one by one. Nothing if none is left.
std::optional<double> held_contacts(const std::vector<Touching>& contacts, std::size_t bodies,
                                    std::size_t least) {
  std::vector<std::vector<std::int64_t>> partners(bodies);
  for (const auto [a, b, ends] : contacts) {
    partners[a].push_back(b);
    if (b >= 0) partners[b].push_back(a);
  }
  std::vector<std::size_t> counts(bodies);
  std::vector<std::size_t> loose;
  for (std::size_t body = 0; body < bodies; ++body) {
    if ((counts[body] = partners[body].size()) < least) loose.push_back(body);
  }
  for (std::size_t next = 0; next < loose.size(); ++next) {
    for (const std::int64_t other : partners[loose[next]]) {
      if (other >= 0 && counts[other]-- == least) loose.push_back(other);
    }
  }
  if (loose.size() == bodies) return std::nullopt;
  double sum = 0;
  for (const std::size_t count : counts) sum += count >= least ? static_cast<double>(count) : 0;
  return sum / static_cast<double>(bodies - loose.size());
}

class Jam final : public Observable {
 public:
  explicit Jam(const RunContext& context)
      : context_(context), sums_(context.blocks.table(jam_table, JamColumn::count)) {}

  bool attends(const Stop& when) const override { return when.is_sample; }

  void accept(std::span<const Impact> impacts) override {
    if (counting_ == 0) return;
    const std::scoped_lock lock(adding_);
    for (const Impact& impact : impacts) {
      if (impact.kind == Impact::Kind::kick) continue;
      const std::int64_t other =
          impact.kind == Impact::Kind::wall ? ~std::int64_t{impact.face} : impact.body[1];
      ++hits_[{impact.body[0], other, impact.ends}];
    }
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const Physics& physics = context_.physics;
    const BoxState box = context_.box_state.value_or(BoxState{});
    if (box.at_landmark && box.compressibility >= counted_share * jam_goal(physics)) counting_ = 1;
    if (!when.last || !box.arrived) return;
    const double packing =
        physics.packing_fraction() / (1 - freedom_of_places(physics) / box.compressibility);
    const std::optional<double> contacts = count_contacts(box.compressibility);
    sums_.add(std::array{1.0, packing, contacts ? 1.0 : 0.0, contacts.value_or(0)});
  }

  void serialize(Archive& archive) override {
    archive.value("jam_counting", counting_);
    std::vector<std::array<std::int64_t, 4>> rows;
    for (const auto& [pair, hits] : hits_) rows.push_back({pair[0], pair[1], pair[2], hits});
    archive.records<std::int64_t>("jam_hits", rows);
    const auto bodies = static_cast<std::int64_t>(context_.physics.body_count());
    for (const auto [a, b, ends, hits] : rows) {
      if (a < 0 || std::max(a, b) >= bodies) throw InputError("the stored contacts are damaged");
      hits_[{a, b, ends}] = hits;
    }
  }

 private:
  std::optional<double> count_contacts(double compressibility) const {
    double all = 0;
    for (const auto& entry : hits_) all += static_cast<double>(entry.second);
    const double mean = all / static_cast<double>(hits_.size());
    if (!(mean >= fewest_impacts)) return std::nullopt;
    const double least = mean * contact_threshold / std::sqrt(compressibility);
    std::vector<Touching> contacts;
    for (const auto& [pair, hits] : hits_) {
      if (static_cast<double>(hits) > least) contacts.push_back(pair);
    }
    const Physics& physics = context_.physics;
    return held_contacts(contacts, physics.body_count(), physics.box.dimensions + 1);
  }

  const RunContext& context_;
  BlockSums& sums_;
  std::int64_t counting_ = 0;
  std::mutex adding_;
  std::map<Touching, std::int64_t> hits_;
};

std::unique_ptr<Observable> make_jam(const RunContext& context) {
  return jam_goal(context.physics) > 0 ? construct<Jam>(context) : nullptr;
}

void average_jam(Averages& averages) {
  const auto columns = averages.columns(jam_table, JamColumn::count);
  if (!columns) return;
  const double goal = jam_goal(averages.physics);
  const auto bodies = static_cast<double>(averages.physics.body_count());
  const auto put = [&](const char* path, std::size_t runs, double least, double spread,
                       double doubt) -> Average& {
    Average& average =
        averages.put(path, {.formula = ratio_of((*columns)(runs + 1), (*columns)(runs)),
                            .course = Course::free,
                            .own_error = spread / std::sqrt(bodies * averages.copies),
                            .doubt = doubt});
    if (goal < least) {
      average.verdict = withheld(fmt::format(
          "the gas is too far from its jam; compress it to a compressibility of {:g} or "
          "more, such as 1e5",
          least));
    } else if (averages.physics.box.compression.value_or(Compression{}).rate > greatest_rate) {
      average.verdict = withheld(fmt::format(
          "so fast a compression is stopped by chains of bodies, before the rest can give way; use "
          "a rate of {} or less",
          greatest_rate));
    } else if (!(averages.sum((*columns)(JamColumn::runs)) > 0)) {
      average.verdict = withheld("the compression has not yet reached its jam");
    } else if (averages.sum((*columns)(runs)) < averages.sum((*columns)(JamColumn::runs))) {
      average.verdict = withheld(
          "too few impacts showed which bodies hold each other; compress more slowly, and from a "
          "lower pressure");
    }
    return average;
  };
  // Small gases scatter more than their count alone would make them.
  Average& jammed = put("jammed_packing_fraction", JamColumn::runs, least_for_packing,
                        std::max(0.05, 1.1 / std::sqrt(bodies)), 1 / goal);
  const double packing = averages.value(jammed.formula);
  if (!jammed.verdict.withheld() && has_like_spheres(averages.physics) &&
      packing > crystallised_packings[0] && packing < crystallised_packings[1]) {
    jammed.least_error = (packing - amorphous_packing) / std::sqrt(averages.copies);
    jammed.verdict.warnings = {crystallised_warning()};
  }
  const double contacts = averages.value(
      ratio_or_zero((*columns)(JamColumn::contacts), (*columns)(JamColumn::counted_runs)));
  // Friction can hold a body with fewer contacts, so their number is less fixed.
  const bool grips = averages.physics.law.grips() ||
                     std::ranges::any_of(averages.physics.pair_laws, &Law::grips, &PairLaw::law);
  put("contact_number", JamColumn::counted_runs, least_for_contacts, grips ? 1 : 0.5,
      contacts * std::max(0.008, 4 / std::sqrt(goal)));
}

std::string jam_obstacle(const Physics& physics) {
  return jam_goal(physics) > 0 ? "" : "a last stage that compresses to a compressibility";
}

}  // namespace

ObservableKind observe_jam() {
  return {.make = make_jam,
          .tables = {&jam_table},
          .averages = average_jam,
          .quantities = {{.pattern = "jammed_packing_fraction",
                          .rank = 5,
                          .headline = true,
                          .heading = "jammed packing",
                          .obstacle = jam_obstacle},
                         {.pattern = "contact_number",
                          .rank = 6,
                          .headline = true,
                          .heading = "contacts",
                          .obstacle = jam_obstacle}}};
}

}  // namespace rotorgas
