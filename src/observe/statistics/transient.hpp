#pragma once

// How long a series takes to forget its start.

#include <cstddef>
#include <span>
#include <vector>

namespace rotorgas {

/// Cuts the blocks from `first` on, which lie between `edges`, into groups of about equal length.
/// Gives the first block of each group, and then the count of blocks.
std::vector<std::size_t> even_groups(std::span<const double> edges, std::size_t first);

/// The sums of `blocks` over those groups.
std::vector<double> group_sums(std::span<const double> blocks, std::span<const std::size_t> groups);

/// Looks for transients in series that share their blocks.
class TransientFinder {
 public:
  struct Finding {
    /// From when on the series may be averaged. It may lie beyond the end.
    double settled = 0;
    /// A later start that is prudent, since the series may still have been changing.
    double prudent = 0;
  };

  /// No span begins before `earliest`. Each body has `flights` events in the whole series.
  TransientFinder(std::span<const double> edges, double earliest, double flights);

  /// `amounts` are each block's departure from some level, times its length.
  Finding find(std::vector<double> amounts) const;
  /// Whether the series clearly changes after `earliest`.
  bool drifts(std::vector<double> amounts) const;
  /// The first block of the part that is taken to show the steady noise.
  std::size_t first_late() const { return late_groups_.front(); }

 private:
  /// An exponential from one block on, less its mean there.
  struct Decay {
    double time;
    std::vector<double> shape;
    double square = 0;  ///< its integral
  };
  struct Start {
    std::size_t block;
    std::vector<Decay> decays;
  };
  struct Fit {
    const Decay* decay = nullptr;
    double amplitude = 0;
    double size = 0;  ///< in standard errors, if the noise is 1
  };

  Fit best_fit(const Start& start, std::span<const double> amounts) const;
  /// The error of the integral over a unit of time, as the `groups` show it.
  double noise_of(std::span<const double> amounts, std::span<const std::size_t> groups,
                  std::size_t skipped) const;
  bool is_clear(const Start& start, const Fit& fit, std::span<const double> amounts,
                double noise) const;

  std::vector<double> edges_;  ///< from 0 to 1
  double origin_;
  double length_;
  double flights_;
  std::vector<std::size_t> late_groups_;
  std::vector<Start> starts_;
};

}  // namespace rotorgas
