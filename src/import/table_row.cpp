#include "import/table_row.hpp"

#include <fmt/core.h>

#include <cmath>

#include "import/limits.hpp"
#include "input/text.hpp"

namespace rotorgas {

GivenBody TableRowReader::body(const Species& kind) {
  GivenBody body{{.position = vector(position_at), .scale = scale()}};
  if (layout_.has(velocity_at)) body.velocity = vector(velocity_at);
  if (kind.has_axis()) read_orientation(kind, body);
  if (layout_.has(image_at)) read_image(body);
  const bool blank =
      cell(spin_at).empty() && cell(spin_at + 1).empty() && cell(spin_at + 2).empty();
  if (layout_.has(spin_at + 2) && (kind.has_axis() || !blank))
    body.angular_velocity = vector(spin_at);
  return body;
}

Site TableRowReader::size() {
  const auto value = [&](std::size_t column) {
    const double given = cell(column).empty() ? 0 : number(column);
    if (given < 0) error(column_name(column), "is negative");
    return given;
  };
  return {{}, cell(radius_at).empty() ? value(diameter_at) / 2 : value(radius_at), value(mass_at)};
}

double TableRowReader::scale() {
  if (cell(scale_at).empty()) return 1;
  const double given = number(scale_at);
  if (given >= 1 / limits::scale && given <= limits::scale) return given;
  error("scale", fmt::format("must be from {:g} to {:g}", 1 / limits::scale, limits::scale));
  return 1;
}

void TableRowReader::read_box(FileBox& box) {
  const Vec3 size{number(box_at), number(box_at + 1),
                  cell(box_at + 2).empty() ? 0 : number(box_at + 2)};
  if (!(size.x > 0 && size.y > 0 && size.z >= 0)) error("", "the box must have a positive size");
  box.size = size;
  if (layout_.has(shear_at)) box.shear_offset = number(shear_at);
}

void TableRowReader::finish() {
  const auto doubtful = numbers_.doubtful();
  if (!doubtful) return;
  diagnostics_.error(
      {doubtful->line}, "",
      fmt::format("{} is ambiguous: its mark may be decimal or group thousands. Use one "
                  "decimal mark in the whole table, and no thousands separators",
                  excerpt(doubtful->text)));
}

void TableRowReader::error(const std::string& column, const std::string& message) {
  diagnostics_.error({line_}, column.empty() ? "" : "column " + column, message);
}

void TableRowReader::read_orientation(const Species& kind, GivenBody& body) {
  const std::string& shape = kind.shape->design.kind;
  if (kind.has_frame()) {
    if (!layout_.has(qw_at))
      return error("", "a " + shape + " needs the columns qw, qx, qy and qz");
    const Vec3 q = vector(quaternion_at);
    const Quaternion orientation{number(qw_at), q.x, q.y, q.z};
    if (orientation == Quaternion{})
      return error("", "a " + shape + "'s quaternion cannot be zero");
    return body.turn(kind, orientation);
  }
  if (!layout_.has(axis_at)) return error("", "a " + shape + " needs the columns ax, ay and az");
  body.axis = vector(axis_at);
  if (!cell(roll_at).empty()) body.roll_axis = vector(roll_at);
}

void TableRowReader::read_image(Body& body) {
  const Vec3 image = vector(image_at);
  for (std::size_t k = 0; k < 3; ++k) {
    if (std::abs(image[k]) > 0x1p52 || image[k] != std::floor(image[k])) {
      return error(column_name(image_at + k), "must be a whole number");
    }
    body.image[k] = static_cast<std::int64_t>(image[k]);
  }
}

double TableRowReader::number(std::size_t column) {
  const std::string_view text = cell(column);
  if (text.empty() && flat_ && is_zero_in_a_plane(column)) return 0;
  const auto value = numbers_.read(text, line_);
  if (value && std::abs(*value) <= 1e80) {
    return layout_.has(box_at) ? *value : *value + 0.0;  // an export keeps even the sign of 0
  }
  error(column_name(column),
        text.empty() ? "is empty"
                     : fmt::format("{} is not a {}number", excerpt(text), value ? "finite " : ""));
  return 0;
}

}  // namespace rotorgas
