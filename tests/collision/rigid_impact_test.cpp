// The general impact kernel, against the conservation laws that it must obey and against the
// shorter paths that the gas takes.

#include "rotorgas/collision/rigid_impact.hpp"

#include <gtest/gtest.h>

#include "collision/response/event_rules.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using AnyBody = RigidBodyIn<Eigen::Dynamic>;

constexpr int trials = 600;
constexpr double tolerance = 1e-11;

MatrixXd random_matrix(Random& random, Eigen::Index rows, Eigen::Index columns) {
  MatrixXd matrix(rows, columns);
  for (double& entry : matrix.reshaped()) entry = random.normal();
  return matrix;
}

Law random_law(Random& random) {
  const auto mostly_inside = [&] { return std::clamp(1.4 * random.uniform() - 0.2, 0.0, 1.0); };
  Law law{static_cast<LawKind>(random.bits() % 3), mostly_inside(), mostly_inside(),
          2 * mostly_inside() - 1};
  if (random.bits() % 2 == 0) law.friction = mostly_inside();
  return law;
}

/// Two approaching bodies of any shape, or one and a wall.
struct Encounter {
  Law law;
  std::vector<AnyBody> bodies;
  VectorXd point;
  VectorXd normal;

  Encounter(Random& random, int d)
      : law(random_law(random)), bodies(random.bits() % 4 == 0 ? 1 : 2) {
    for (AnyBody& body : bodies) {
      const MatrixXd masses = random_matrix(random, d, d + 2);
      const MatrixXd spin = random_matrix(random, d, d);
      body = {0.1 + 3 * random.uniform(), masses * masses.transpose() / d,
              random_matrix(random, d, 1), random_matrix(random, d, 1), spin - spin.transpose()};
    }
    point = random_matrix(random, d, 1);
    normal = random_matrix(random, d, 1).normalized();
    if (normal.dot(contact_velocity()) > 0) normal = -normal;
  }

  VectorXd contact_velocity() const {
    VectorXd u = bodies[0].velocity_at(point);
    if (bodies.size() == 2) u -= bodies[1].velocity_at(point);
    return u;
  }
  VectorXd centre_slip() const {
    VectorXd v = bodies[0].velocity;
    if (bodies.size() == 2) v -= bodies[1].velocity;
    return v - normal * normal.dot(v);
  }
  double energy() const {
    return bodies[0].kinetic_energy() + (bodies.size() == 2 ? bodies[1].kinetic_energy() : 0);
  }
  VectorXd apply() {
    return bodies.size() == 2 ? collide(law, bodies[0], bodies[1], point, normal)
                              : collide_with_wall(law, bodies[0], point, normal);
  }
  /// The same encounter after the linear map `turn`, which may add dimensions.
  Encounter mapped(const MatrixXd& turn) const {
    Encounter image = *this;
    for (AnyBody& body : image.bodies) {
      body = {body.mass, turn * body.second_moment * turn.transpose(), turn * body.position,
              turn * body.velocity, turn * body.angular_velocity * turn.transpose()};
    }
    image.point = turn * point;
    image.normal = turn * normal;
    return image;
  }
};

MatrixXd angular_momentum(const AnyBody& body, const VectorXd& about) {
  const MatrixXd orbit = body.mass * body.velocity * (body.position - about).transpose();
  return body.angular_velocity * body.second_moment + body.second_moment * body.angular_velocity +
         orbit - orbit.transpose();
}

MatrixXd random_rotation(Random& random, int d) {
  const MatrixXd m = random_matrix(random, d, d);
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(m + m.transpose()).eigenvectors();
}

void expect_same_motion(const Encounter& a, const Encounter& b) {
  for (std::size_t k = 0; k < a.bodies.size(); ++k) {
    EXPECT_LT((a.bodies[k].velocity - b.bodies[k].velocity).norm(), tolerance);
    EXPECT_LT((a.bodies[k].angular_velocity - b.bodies[k].angular_velocity).norm(), tolerance);
  }
}

class InDimensions : public testing::TestWithParam<int> {
 protected:
  Random random{1, static_cast<std::uint64_t>(GetParam()), Purpose::test, 0};
};
INSTANTIATE_TEST_SUITE_P(Impact, InDimensions, testing::Values(2, 3, 4, 5, 6, 9));

TEST_P(InDimensions, KeepsMomentumAngularMomentumAndTheRestitutionRule) {
  for (int trial = 0; trial < trials; ++trial) {
    const Encounter before(random, GetParam());
    Encounter after = before;
    const VectorXd impulse = after.apply();
    for (std::size_t k = 0; k < before.bodies.size(); ++k) {
      const AnyBody& old = before.bodies[k];
      const AnyBody& now = after.bodies[k];
      const VectorXd gained = now.mass * (now.velocity - old.velocity);
      EXPECT_LT((gained - (k == 0 ? 1 : -1) * impulse).norm(), tolerance);
      // An impulse has no moment about its own point, so each body keeps its own there.
      EXPECT_LT((angular_momentum(now, before.point) - angular_momentum(old, before.point)).norm(),
                tolerance);
    }
    EXPECT_NEAR(before.normal.dot(after.contact_velocity()),
                -before.law.restitution * before.normal.dot(before.contact_velocity()), tolerance);
    const Law& law = before.law;
    if (law.kind == LawKind::rough) continue;
    const double kept = law.kind == LawKind::sticky ? 1 - law.stickiness : 1;
    EXPECT_LT((after.centre_slip() - kept * before.centre_slip()).norm(), tolerance);
  }
}

TEST_P(InDimensions, RoughNeverGainsEnergyAndKeepsToTheCoulombCone) {
  for (int trial = 0; trial < trials; ++trial) {
    Encounter encounter(random, GetParam());
    Law& law = encounter.law;
    law.kind = LawKind::rough;
    if (trial % 5 == 0) law = {.kind = LawKind::rough};
    const double before = encounter.energy();
    const VectorXd impulse = encounter.apply();
    EXPECT_LE(encounter.energy(), before * (1 + 1e-13));
    EXPECT_TRUE(!law.elastic() || encounter.energy() > before * (1 - 1e-13));
    if (!law.friction) continue;
    const double push = impulse.dot(encounter.normal);
    EXPECT_LE((impulse - push * encounter.normal).norm(), *law.friction * push + tolerance);
  }
}

TEST_P(InDimensions, DoesNotDependOnTheFrame) {
  const int d = GetParam();
  for (int trial = 0; trial < trials; ++trial) {
    Encounter plain(random, d);
    const MatrixXd turn = random_rotation(random, d);
    const VectorXd shift = random_matrix(random, d, 1);
    const VectorXd boost = random_matrix(random, d, 1) * (plain.bodies.size() - 1.0);  // walls stay
    Encounter moved = plain.mapped(turn);
    moved.point += shift;
    for (AnyBody& body : moved.bodies) {
      body.position += shift;
      body.velocity += boost;
    }
    moved.apply();
    for (AnyBody& body : moved.bodies) body.velocity -= boost;
    plain.apply();
    expect_same_motion(plain.mapped(turn), moved);
  }
}

TEST_P(InDimensions, DoesNotDependOnTheUnits) {
  constexpr double length = 3e-10;
  constexpr double mass = 7e-26;
  constexpr double time = 2e-12;
  for (int trial = 0; trial < trials; ++trial) {
    Encounter plain(random, GetParam());
    Encounter tiny = plain;
    tiny.point *= length;
    for (AnyBody& body : tiny.bodies) {
      body = {body.mass * mass, body.second_moment * (mass * length * length),
              body.position * length, body.velocity * (length / time),
              body.angular_velocity / time};
    }
    EXPECT_LT((tiny.apply() * (time / mass / length) - plain.apply()).norm(), tolerance);
  }
}

RigidBody in_three_dimensions(const AnyBody& body) {
  const MatrixXd& q = body.second_moment;
  const MatrixXd& spin = body.angular_velocity;
  return {body.mass,
          q.trace() * MatrixXd::Identity(3, 3) - q,
          body.position,
          body.velocity,
          {spin(2, 1), spin(0, 2), spin(1, 0)}};
}

TEST(Impact, InThreeDimensionsIsUnchangedWhenEmbeddedInMore) {
  Random random(2, 0, Purpose::test, 0);
  for (int trial = 0; trial < trials; ++trial) {
    const int d = 3 + trial % 4;
    Encounter flat(random, 3);
    const MatrixXd embed = random_rotation(random, d).leftCols(3);
    Encounter embedded = flat.mapped(embed);
    // Half the bodies also extend into the added dimensions; the rest have singular moments.
    const MatrixXd outside = MatrixXd::Identity(d, d) - embed * embed.transpose();
    for (AnyBody& body : embedded.bodies) body.second_moment += outside * (random.bits() % 2 * 1.0);
    embedded.apply();

    RigidBody a = in_three_dimensions(flat.bodies.front());
    RigidBody b = in_three_dimensions(flat.bodies.back());
    const Eigen::Vector3d impulse = flat.bodies.size() == 2
                                        ? collide(flat.law, a, b, flat.point, flat.normal)
                                        : collide_with_wall(flat.law, a, flat.point, flat.normal);
    EXPECT_LT((flat.apply() - impulse).norm(), tolerance);
    EXPECT_LT((in_three_dimensions(flat.bodies[0]).angular_velocity - a.angular_velocity).norm(),
              tolerance);
    expect_same_motion(flat.mapped(embed), embedded);
  }
}

TEST(Impact, OfRoughSpheresReversesTheSlipByTheTangentialRestitution) {
  RigidBody ball{2, Eigen::Matrix3d::Identity() * 0.2, {0, 0, 0.5}, {3, 0, -1}, {0, -4, 7}};
  const Eigen::Vector3d point = Eigen::Vector3d::Zero();
  collide_with_wall({LawKind::rough, 0.8, 0, 0.25}, ball, point, {0, 0, 5});
  EXPECT_LT((ball.velocity_at(point) - Eigen::Vector3d(-0.25 * 5, 0, 0.8)).norm(), 1e-14);
}

TEST(Impulse, ActsThroughTheInverseInertiaOrNotAtAll) {
  RigidBody body{2, Eigen::Vector3d(1, 2, 2.5).asDiagonal(), {1, 1, 1}};
  apply_impulse(body, {2, 1, 1}, {0, 4, 5});
  EXPECT_EQ(body.velocity, Eigen::Vector3d(0, 2, 2.5));
  EXPECT_LT((body.angular_velocity - Eigen::Vector3d(0, -2.5, 1.6)).norm(), 1e-15);

  RigidBody rod{1, Eigen::Vector3d(0, 1, 1).asDiagonal()};
  EXPECT_THROW(apply_impulse(rod, {1, 1, 0}, {0, 0, 1}), InputError);
  EXPECT_EQ(rod.velocity, Eigen::Vector3d::Zero());
}

Eigen::Vector3d as_eigen(Vec3 v) { return {v.x, v.y, v.z}; }

/// One body in the gas's own form.
struct GasBody {
  Motion motion{};
  Rotation rotation{};
  BodyExtras extras{};
  Image image{};

  BodyState state() { return {motion, rotation, extras, image}; }
};

RigidBody as_rigid_body(const Species& kind, const Body& body) {
  const Eigen::Matrix3d along = as_eigen(body.axis) * as_eigen(body.axis).transpose();
  return {kind.mass(),
          kind.inertia() * (Eigen::Matrix3d::Identity() - along) + kind.axial_inertia() * along,
          as_eigen(body.position), as_eigen(body.velocity), as_eigen(body.angular_velocity)};
}

TEST(Impact, InTheGasEqualsTheGeneralKernel) {
  Random random(3, 0, Purpose::test, 0);
  int compared = 0;
  for (int trial = 0; trial < 10 * trials; ++trial) {
    const Law law = trial % 2 == 0 ? Law{.restitution = random.uniform()} : random_law(random);
    const auto size = [&] { return 0.2 + random.uniform(); };
    Physics physics{.box = {{40, 40, 40}}, .law = law};
    physics.walls[0].law = law;
    std::array<Body, 2> bodies;
    std::array<int, 2> ends{};
    for (std::uint32_t k = 0; k < 2; ++k) {
      const bool solid = law.grips() || random.bits() % 2 == 0;
      const Species kind = random.bits() % 3 == 0 ? Species::sphere("s", 1, size(), size())
                                                  : Species::rotor("r", 1, {size(), size()},
                                                                   {size(), size()}, size(), solid);
      const Vec3 axis = kind.has_axis() ? random.direction() : Body{}.axis;
      const Vec3 spin = random.normal_vector();
      bodies[k] = {.velocity = random.normal_vector(),
                   .angular_velocity = kind.shape->design.solid ? spin : cross(spin, axis),
                   .axis = axis,
                   .id = k,
                   .species = k};
      ends[k] = static_cast<int>(random.bits() % kind.ends());
      physics.species.push_back(kind);
    }
    const bool wall = trial % 3 == 0;
    const Vec3 normal = wall ? Vec3{1, 0, 0} : random.direction();
    const Vec3 point{wall ? 0.0 : 20.0, 20, 20};
    const EventRules rules(physics);
    std::array<GasBody, 2> gas;
    std::array<RigidBody, 2> rigid;
    for (std::size_t k = 0; k < 2; ++k) {
      const Species& kind = physics.species[k];
      bodies[k].position = point + normal * ((k == 0 ? 1 : -1) * kind.site(ends[k]).radius) -
                           bodies[k].axis * kind.arm(ends[k]);
      rules.start(bodies[k], gas[k].state());
      rigid[k] = as_rigid_body(kind, bodies[k]);
    }
    const Eigen::Vector3d at = as_eigen(point);
    const Eigen::Vector3d u =
        rigid[0].velocity_at(at) - (wall ? 0.0 : 1.0) * rigid[1].velocity_at(at);
    if (u.dot(as_eigen(normal)) >= 0) continue;

    const Eigen::Vector3d impulse = wall ? collide_with_wall(law, rigid[0], at, as_eigen(normal))
                                         : collide(law, rigid[0], rigid[1], at, as_eigen(normal));
    EventKey key{};
    key.time = 0;
    key.second = wall ? wall_partner : 1;
    key.ends = ends[0] + (wall ? 0 : 2 * ends[1]);
    const BodyState second = gas[1].state();
    const Outcome outcome = rules.apply(key, gas[0].state(), wall ? nullptr : &second, 0);
    EXPECT_LT((as_eigen(outcome.impulse) - impulse).norm(), tolerance);
    for (std::size_t k = 0; k < 2; ++k) {
      const Body after = evaluate(rules.species_shape(k), physics.box, gas[k].state(), 0);
      EXPECT_LT((as_eigen(after.velocity) - rigid[k].velocity).norm(), tolerance);
      EXPECT_LT((as_eigen(after.angular_velocity) - rigid[k].angular_velocity).norm(), tolerance);
    }
    ++compared;
  }
  EXPECT_GT(compared, 4 * trials);
}

}  // namespace
}  // namespace rotorgas
