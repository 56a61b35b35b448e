#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/response/event_rules.hpp"
#include "engine/schedule/plan.hpp"

namespace rotorgas {

/// Segments that are about to search, with a field in each array.
struct QueryBatch {
  static constexpr std::size_t capacity = 128;
  template <class T>
  using Field = std::array<T, capacity + BallBatch::stride>;

  std::size_t size = 0;
  Field<const Segment*> segment;
  Field<double> from;   ///< of the segment
  Field<double> since;  ///< of its search
  Field<std::uint32_t> handle;

  // What BallMaker adds. The first three depend on the segment alone, so its holders agree on them.
  Field<double> due;  ///< when it must be renewed
  /// A box on the grid that holds it until then, in shares of the periods. Only among domains.
  std::array<Field<double>, 3> centre, half;
  Field<std::uint32_t> first_ball;
};

/// Works out how long segments may last, and the balls that hold them for that long.
struct BallMaker {
  /// Of each species.
  struct BodyRow {
    double arm;       ///< as in its Cover
    double mobility;  ///< of a top: no ball is faster than this times the root of twice its energy
    double drift;     ///< `never` if its balls may touch while they part
    double held;      ///< 1 or 0
    std::uint32_t mark;  ///< what the handles of its balls have of Plan::whole_mark
    bool top;
  };
  /// Of each ball of each species. One that has fewer than the most repeats its last.
  struct BallRow {
    double x, y, z, radius;
  };

  BallMaker(const EventRules& event_rules, const Plan& agreed);

  /// `bucket` is the calendar's current one.
  void make(QueryBatch& queries, BallBatch& balls, std::int64_t bucket) const;

  const EventRules& rules;
  const Plan& plan;
  bool lifts;  ///< some body is on an axle, under gravity
  std::vector<BodyRow> body_rows;
  std::vector<BallRow> ball_rows;
  std::vector<std::uint32_t> counts;  ///< of balls, by species
  bool turns = false;                 ///< some ball lies off its body's centre
};

}  // namespace rotorgas
