// A table of whole bodies, as a spreadsheet or a person may have saved it.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "arrays/stored_name.hpp"
#include "import/columns.hpp"
#include "import/limits.hpp"
#include "import/names.hpp"
#include "import/species_draft.hpp"
#include "import/table_row.hpp"
#include "import/table_sizes.hpp"
#include "input/csv.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// Whether a name is more likely a spreadsheet's last row, or a misspelling, than a new species.
bool is_slip(const std::string& name, const std::vector<Species>& species) {
  std::vector<std::string> words{"total", "sum", "mean", "average"};
  if (std::ranges::count(words, lower_case(name)) > 0) return true;
  words.clear();
  for (const Species& kind : species) words.push_back(kind.name);
  return name.size() > 3 && nearest_word(name, words);
}

/// An apostrophe before a name is how a spreadsheet marks text.
std::optional<std::size_t> species_in_cell(std::string_view cell,
                                           const std::vector<Species>& species) {
  const auto marked = cell.starts_with('\'') ? find_species(cell.substr(1), species) : std::nullopt;
  return marked ? marked : find_species(cell, species);
}

class TableFile final : public StartFile {
 public:
  TableFile(std::string_view bytes, const std::string& origin, const StatedGas& stated)
      : whole_(straightened_outside_strings(decoded_text(bytes, origin), Quoting::csv)),
        rows_(whole_),
        ignored_(stated.ignored),
        names_(stated.kinds()),
        diagnostics_(origin) {
    const auto found = find_table_header(rows_, stated);
    if (!found) {
      diagnostics_.refuse({}, "",
                          "found no header such as species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz");
    }
    layout_ = found.value_or(TableLayout{});
    check_table_units(layout_, {}, layout_.line, diagnostics_);
    diagnostics_.raise();
    if (layout_.has(gas_at)) find_gas();
    if (!layout_.has(box_at) || !layout_.has(box_at + 1)) return;
    Diagnostics unheard("");  // the faults of a row are reported with its body
    TableRowReader reader(layout_, stated.flat, unheard);
    for_each_row(reader, unheard, [&](int /*line*/) {
      reader.read_box(box);
      return false;
    });
    if (unheard.count() > 0) box = {};
    box.flat = !layout_.has(box_at + 2) && !layout_.has(position_at + 2);
  }

  std::vector<PartSpecies> species(const StatedGas& stated) override {
    if (own) names_.insert(names_.end(), own->species.begin(), own->species.end());
    const std::vector<Species> kinds = stated.kinds();
    const bool varies = layout_.has(species_at) || layout_.has(radius_at) ||
                        layout_.has(diameter_at) || layout_.has(mass_at) || layout_.has(scale_at);
    Diagnostics unheard("");
    TableRowReader reader(layout_, stated.flat, unheard);
    for_each_row(reader, unheard, [&](int line) {
      types_[std::string(reader.cell(species_at))].sizes.add(reader.size(), reader.scale(), line);
      return varies && types_.size() <= 2 * limits::species;
    });
    std::vector<PartSpecies> found;
    for (auto& [cell, type] : types_) {
      auto species = species_for(cell, type, stated, kinds);
      if (!species) continue;
      type.species = species->kind.name;
      type.sizes.give_mass_rule(*species);
      const auto is_same = [&](const PartSpecies& one) {
        return one.kind.name == species->kind.name;
      };
      if (std::ranges::none_of(found, is_same)) found.push_back(*species);
    }
    diagnostics_.raise();
    return found;
  }

  GivenBodies bodies(const Physics& physics, bool /*fit*/) override {
    check_table_header(layout_, physics, is_of_held_, ignored_, diagnostics_);
    diagnostics_.raise();
    GivenBodies given{.origin = diagnostics_.origin(),
                      .box_size = box.size,
                      .box_precision = box.precision,
                      .from_simulation = box.size.has_value()};
    if (!layout_.has(velocity_at)) given.no_motion = no_velocity_columns;
    TableRowReader reader(layout_, physics.box.flat(), diagnostics_);
    for_each_row(reader, diagnostics_, [&](int line) {
      const std::string cell(reader.cell(species_at));
      const auto type = types_.find(cell);
      const auto s = type != types_.end() && type->second.species
                         ? find_species(*type->second.species, physics.species)
                         : std::nullopt;
      if (!s) {
        reader.error("species", unknown_species(cell, physics.species));
        return true;
      }
      if (!physics.species[*s].fixed && !is_idle_value("fixed", reader.cell(fixed_at))) {
        reader.error("", column_refusal("fixed"));
        return false;
      }
      if (FileBox unused; layout_.has(box_at) && given.bodies.empty()) reader.read_box(unused);
      const double radius = reader.size().radius;
      given.bodies.push_back(reader.body(physics.species[*s]));
      if (const auto unit = type->second.sizes.unit()) given.bodies.back().scale = radius / *unit;
      given.bodies.back().species = static_cast<std::uint32_t>(*s);
      given.lines.push_back(line);
      return true;
    });
    reader.finish();
    if (given.bodies.empty() && diagnostics_.count() == 0) {
      diagnostics_.error({}, "", "the table has no bodies");
    }
    if (own && own->body_count() != given.bodies.size()) {
      diagnostics_.warn({}, "",
                        fmt::format("it has {} bodies, and was exported with {}",
                                    given.bodies.size(), own->body_count()));
    }
    diagnostics_.raise();
    given.warnings = diagnostics_.warnings();
    return given;
  }

 private:
  /// The rows that have one text in the column of species.
  struct Type {
    TableSizes sizes;
    std::optional<std::string> species;
  };

  void find_gas() {
    std::string_view text = rows_;
    for (int line = 0; gas.empty() && !text.empty();) {
      const TableRow row = next_row(text, layout_.delimiter, line);
      if (row != layout_.headings) gas = plain_name(layout_.cell(row, gas_at));
    }
  }

  /// Calls `each(line)` with `reader` at each row that holds a body, for as long as that is true.
  template <class Each>
  void for_each_row(TableRowReader& reader, Diagnostics& diagnostics, Each&& each) const {
    std::vector<std::size_t> doubtful;
    for (std::size_t c = 0; c < layout_.headings.size(); ++c) {
      const std::string& heading = layout_.headings[c];
      if (layout_.is_unused(c) && !is_ignored(heading, ignored_) && objection_to(heading)) {
        doubtful.push_back(c);
      }
    }
    std::string_view text = rows_;
    bool first_row = true;
    for (int next = layout_.line + 1; !text.empty() && !diagnostics.full();) {
      const int line = next;
      std::size_t written = 0;
      const TableRow row = next_row(text, layout_.delimiter, next, &written);
      if (row.empty() || row == layout_.headings) continue;
      if (is_comment(row)) {
        if (first_row && is_units_row(row)) check_table_units(layout_, row, line, diagnostics);
        continue;
      }
      if (std::exchange(first_row, false) && is_units_row(row)) {
        diagnostics.warn({line}, "", "this row has no number, so it is left out as one of units");
        check_table_units(layout_, row, line, diagnostics);
        continue;
      }
      reader.go_to(row, line);
      if (const auto fault = fault_of(row, written)) {
        reader.error("", *fault);
        continue;
      }
      std::erase_if(doubtful, [&](std::size_t c) {
        const std::string& heading = layout_.headings[c];
        if (c >= row.size() || is_idle_value(heading, row[c])) return false;
        reader.error("", column_refusal(heading));
        return true;
      });
      if (!each(line)) return;
    }
  }

  /// A name may start with "#" too, and an export's rows all end in its version.
  bool is_comment(const TableRow& row) const {
    return row[0].starts_with('#') && !find_species(row[0], names_) &&
           !(layout_.has(gas_at) && row.size() == layout_.headings.size());
  }

  bool is_units_row(const TableRow& row) const {
    return std::ranges::none_of(row, [&](const std::string& cell) {
      return NumberReader(';').read(cell, 0) || find_species(cell, names_);
    });
  }

  std::optional<std::string> fault_of(const TableRow& row, std::size_t written) const {
    const std::size_t expected = layout_.headings.size();
    if (row.size() > expected) {
      return fmt::format("this row has {} cells and the header {}{}", row.size(), expected,
                         layout_.delimiter == ',' ? "; decimal commas need ; between cells" : "");
    }
    if (!layout_.may_be_shifted(written)) return std::nullopt;
    return fmt::format("this row has {} cells and the header {}, so it is not clear which is which",
                       written, expected);
  }

  /// Nothing if neither the config nor the table says what a name stands for.
  std::optional<PartSpecies> species_for(const std::string& cell, Type& type,
                                         const StatedGas& stated,
                                         const std::vector<Species>& kinds) {
    const std::vector<Species> none;
    const std::vector<Species>& ours = own ? own->species : none;
    const std::size_t index = species_in_cell(cell, ours).value_or(ours.size());
    const Species* const exported = index < ours.size() ? &ours[index] : nullptr;
    auto s = exported != nullptr ? find_own_species(exported->name, ours, kinds)
                                 : species_in_cell(cell, kinds);
    // A table's only type or element is the config's only species, whatever it is called.
    const bool numbered = !layout_.has(species_at) ||
                          plain_heading(layout_.cell(layout_.headings, species_at)) != "species";
    if (!s && numbered && kinds.size() == 1 && types_.size() == 1) s = 0;
    // Or else its only held species that has no count, and so must get its bodies from here.
    if (!s && exported == nullptr && (numbered || cell.empty()) && types_.size() == 1 &&
        std::ranges::count(kinds, 0U, &Species::count) == 1) {
      const auto bare = std::ranges::find(kinds, 0U, &Species::count);
      is_of_held_ = bare->held();
      if (is_of_held_) s = bare - kinds.begin();
    }
    const PartSpecies* const in_config = s ? &stated.species[*s] : nullptr;
    const PartSpecies said = in_config != nullptr ? *in_config : PartSpecies{};
    const Site size = type.sizes.divide_out(said, exported, stated.flat);
    const bool sized = size.radius > 0 || size.mass > 0;
    if (exported != nullptr && !contradicts(size.radius, exported->largest_radius()) &&
        !contradicts(size.mass, exported->mass())) {
      type.sizes.check(exported->name, said, stated.flat, diagnostics_);
      return own_species(*exported, in_config, stated.flat);
    }
    const bool shaped = in_config != nullptr && in_config->has_shape;
    const bool turned = layout_.has(axis_at) || layout_.has(qw_at);
    if (in_config == nullptr && (turned || (!sized && !kinds.empty()) || is_slip(cell, kinds)))
      return std::nullopt;
    const std::string name = s ? kinds[*s].name : cell.empty() ? "particle" : cell;
    if (!shaped && turned) return PartSpecies{Species::sphere(name, 0)};
    type.sizes.check(name, said, stated.flat, diagnostics_);
    return drafted_species(name, lone_draft(size.radius, size.mass, in_config), in_config,
                           stated.flat);
  }

  std::string whole_;
  std::string_view rows_;  ///< below the header
  std::vector<std::string> ignored_;
  std::vector<Species> names_;  ///< those that a row may begin with
  Diagnostics diagnostics_;
  TableLayout layout_;
  std::map<std::string, Type> types_;
  bool is_of_held_ = false;  ///< all rows are of a held species that they do not name
};

}  // namespace

std::unique_ptr<StartFile> open_table(std::string_view bytes, const std::string& origin,
                                      const StatedGas& stated) {
  return std::make_unique<TableFile>(bytes, origin, stated);
}

}  // namespace rotorgas
