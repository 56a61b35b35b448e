#pragma once

#include <string>
#include <vector>

#include "import/table_header.hpp"
#include "input/csv.hpp"

namespace rotorgas {

using TableRow = std::vector<std::string>;

/// Reads the values of one row at a time, and reports those that are faulty.
class TableRowReader {
 public:
  TableRowReader(const TableLayout& layout, bool flat, Diagnostics& diagnostics)
      : layout_(layout), flat_(flat), diagnostics_(diagnostics), numbers_(layout.delimiter) {}

  void go_to(const TableRow& row, int line) {
    row_ = &row;
    line_ = line;
  }

  GivenBody body(const Species& kind);
  /// Its radius and mass, with 0 for what is blank.
  Site size();
  /// 1 if it is blank.
  double scale();
  void read_box(FileBox& box);
  /// After the last row: reports a number that could mean two things.
  void finish();

  std::string_view cell(std::size_t column) const { return layout_.cell(*row_, column); }
  void error(const std::string& column, const std::string& message);

 private:
  void read_orientation(const Species& kind, GivenBody& body);
  void read_image(Body& body);
  double number(std::size_t column);
  Vec3 vector(std::size_t first) { return {number(first), number(first + 1), number(first + 2)}; }

  const TableLayout& layout_;
  bool flat_;
  Diagnostics& diagnostics_;
  NumberReader numbers_;
  const TableRow* row_ = nullptr;
  int line_ = 0;
};

}  // namespace rotorgas
