#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "observe/declaration.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Plots show no more species than this.
inline constexpr std::size_t most_plotted_species = 6;

struct PlotCurve {
  std::string label;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> error;  ///< may be empty
  std::size_t colour = 0;
  /// Or "dashed", "points" or "theory". Curves of one colour and style still get different pens.
  std::string style = "line";
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  int rank = last_rank;
  std::vector<PlotCurve> curves;
  bool log_x = false;
  bool log_y = false;
  std::string stamp;                 ///< a few words to be written across the plot
  std::vector<std::string> remarks;  ///< to stand under it
};

/// What observables draw with, from the arrays of a run or the averages of an ensemble. An array
/// that is not stored reads as empty, an empty curve is left out, and so is a plot with no curve.
class PlotMaker {
 public:
  using Numbers = std::vector<double>;

  PlotMaker(const Config& run, const ArraySource& stored, const Estimates& results,
            std::optional<double> equilibrium, std::size_t most_points);

  /// The first few species that have bodies, and are not fixed.
  std::vector<std::size_t> species() const;
  /// "GROUP/NAME/" for the species `s`.
  std::string folder(const std::string& group, std::size_t s) const;
  /// "NAME: WHAT", or the species' name alone.
  std::string label(std::size_t s, std::string_view what = {}) const;

  const Numbers& times() const { return times_; }
  Numbers read(const std::string& path) const;
  /// The middles of the bins whose edges are at `path`.
  Numbers middles(const std::string& path) const;
  /// The sum of the rows of counts in the span; of at most 2,000 of them, evenly spaced.
  Numbers pooled(const std::string& path) const;
  /// The array at `path` over `x`, with its errors if it has any.
  PlotCurve curve(std::string name, const Numbers& x, const std::string& path, std::size_t colour,
                  const char* style = "line") const;

  /// Starts the plot that the next curves go into. The reference lasts until the next plot.
  Plot& begin(std::string title, std::string x_label, std::string y_label, int rank = last_rank);
  void add(PlotCurve added);
  /// The x, y and z of a series of vectors, from this `colour` on; but none that is always 0.
  void add_parts(const std::string& name, const std::string& path, std::size_t colour);
  /// A line of theory across all times.
  void add_level(const std::string& name, double level);
  /// The estimate at `path`, unless there is none or it is withheld. The plot then says why.
  const Estimate* read_off(const std::string& name, const std::string& path);
  /// For each species, the probability density from GROUP/NAME/HISTOGRAM/counts and its edges.
  void add_densities(const std::string& group, const std::string& histogram = {});

  /// The plots that have curves, in order of rank.
  std::vector<Plot> finish() &&;

  const Config& config;
  const Physics& physics;
  const Estimates& estimates;         ///< with theory
  std::optional<double> temperature;  ///< of the gas's equilibrium, if it has one

 private:
  Numbers read_if_stored(const std::string& path) const;

  const ArraySource& stored_;
  std::size_t most_points_;
  Numbers times_;
  std::vector<Plot> plots_;
};

}  // namespace rotorgas
