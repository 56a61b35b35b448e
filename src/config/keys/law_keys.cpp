// The keys of a law, which [impact], its pairs, [walls], its faces and single impacts all have.

#include <algorithm>

#include "config/keys/law_keys.hpp"
#include "config/values.hpp"
#include "model/rules.hpp"

namespace rotorgas {
namespace {

value::Number number_within(rules::Bounds bounds) { return {{bounds.least, bounds.most}}; }

/// For a key that only one kind of law uses.
KeyOptions<Law> only_for(LawKind kind, const std::string& name, bool always_written = false) {
  return {.always_written = always_written,
          .applies = [kind](const Law& law, const Config&) { return law.kind == kind; },
          .otherwise = "has no effect without law = " + in_quotes(name)};
}

const value::Choice<LawKind>& law_names() {
  static const value::Choice<LawKind> names{
      {"smooth", LawKind::smooth}, {"sticky", LawKind::sticky}, {"rough", LawKind::rough}};
  return names;
}

}  // namespace

const Keys<Law>& law_keys() {
  static const Keys<Law> keys{
      {"law", &Law::kind, law_names(), Role::physics, {.always_written = true}},
      {"restitution",
       &Law::restitution,
       number_within(rules::restitution),
       Role::physics,
       {.always_written = true}},
      {"restitution_speed",
       &Law::restitution_speed,
       value::NumberOrNone{duration},
       Role::physics,
       {.applies = [](const Law& law, const Config&) { return law.kind != LawKind::sticky; },
        .otherwise = "is for the smooth and the rough law",
        // A pair would inherit it.
        .written_if =
            [](const Config& config) { return config.physics.law.restitution_speed.has_value(); }}},
      {"stickiness", &Law::stickiness, number_within(rules::stickiness), Role::physics,
       only_for(LawKind::sticky, "sticky", true)},
      {"tangential_restitution", &Law::tangential_restitution,
       number_within(rules::tangential_restitution), Role::physics,
       only_for(LawKind::rough, "rough", true)},
      {"friction", &Law::friction, value::NumberOrNone{{0, 1e6}}, Role::physics,
       only_for(LawKind::rough, "rough", true)},
  };
  return keys;
}

InheritedLaw InheritedLaw::under(const Section& table, const Config& config) const {
  InheritedLaw heir = *this;
  law_keys().read_values(table, heir.law, config);
  if (table.has("law")) {
    heir.kind_is_faulty = !law_names().read(table, "law", config);
    heir.kind_place = table.place("law");
  }
  return heir;
}

Law InheritedLaw::used(const Config& config) const {
  Law clean = law;
  for (const Key<Law>& key : law_keys().entries) {
    if (!key.applies(law, config)) key.reset(clean);
  }
  return clean;
}

void InheritedLaw::refuse_idle_keys(const Section& table, const Config& config,
                                    const std::vector<Law>& heirs) const {
  if (kind_is_faulty) return;
  for (const Key<Law>& key : law_keys().entries) {
    const auto uses = [&](const Law& user) { return key.applies(user, config); };
    if (!table.has(key.name) || uses(law) || std::ranges::any_of(heirs, uses)) continue;
    if (kind_place.excuses(table.place(key.name))) continue;
    // A key that turns its effect off agrees with any law.
    if (table.is_none(key.name) || (key.name == "stickiness" && law.stickiness == 0)) continue;
    table.error(key.name, key.options.otherwise);
  }
  // Only a warning, since a sweep or a later stage may lower the restitution.
  const auto loses = [](const Law& user) { return user.restitution < 1; };
  if (table.has("restitution_speed") && law.restitution_speed && law.kind != LawKind::sticky &&
      !loses(law) && std::ranges::none_of(heirs, loses)) {
    table.warn("restitution_speed", "has no effect while restitution is 1");
  }
}

Law read_single_law(const Section& table) {
  const Config none;
  const InheritedLaw given = InheritedLaw{}.under(table, none);
  given.refuse_idle_keys(table, none);
  return given.used(none);
}

}  // namespace rotorgas
