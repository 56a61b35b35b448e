#pragma once

namespace rotorgas {

/// Decides whether threads pay. When other jobs hold the cores, every step waits for a thread
/// that is not running, and one thread alone is faster. That is then used, with a trial now and
/// then.
class Governor {
 public:
  /// Takes note of a stretch that took `seconds` on the wall, of which its domains ran for `work`.
  void note(double work, double seconds);
  bool wants_one_thread() const { return alone_; }

 private:
  bool alone_ = false;
  double work_ = 0;  ///< since the last decision, and likewise:
  double seconds_ = 0;
  double pace_alone_ = 0.8;  ///< work over seconds, when last on one thread
  double rest_ = 0;          ///< the seconds from the last trial to the next
};

}  // namespace rotorgas
