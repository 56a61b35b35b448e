"""Runs HOOMD-blue 2, 4 or 7 on small gases, and has it write the files in hoomd/."""

import itertools
from dataclasses import replace

import hoomd
import hoomd.md
import numpy as np

import gases
from gases import BENT, DUMBBELL, LARGE, PEAR, POINT_PEAR, ROD, SMALL, Box

FOLDER = gases.HERE / "hoomd"
VERSION = int((getattr(hoomd, "__version__", None) or hoomd.version.version).split(".")[0])
STEPS = 40
STEP = 0.002
EVERYTHING = ["property", "momentum"]


def centred(*lengths, xy=0.0):
    return Box(lengths, (-(lengths[0] + xy) / 2, -lengths[1] / 2, -(*lengths, 0)[2] / 2), xy)


SOLID = centred(5.5, 5.0, 4.5)
ROOMY = centred(6.5, 6.0, 5.5)
FLAT = centred(8.0, 7.0)
WIDE = centred(10.0, 9.0)
SPHERES = {SMALL: 7, LARGE: 5}
# Its middle sphere is at the centre of mass, so the central particle can be that sphere.
CHAIN = gases.kind("chain", ("end", (0.75, 0, 0), 0.35, 0.75), ("chain", (0, 0, 0), 0.55, 2.0),
                   ("end", (-0.75, 0, 0), 0.35, 0.75))
UNIT_DUMBBELL = gases.kind("dumbbell", ("end", (0.6, 0, 0), 0.5, 1.0),
                           ("end", (-0.6, 0, 0), 0.5, 1.0))

RADII = "the radii"
VELOCITIES = "new velocities"
SHARES = "the masses of the spheres, unless the centre of mass and the inertia are to give them"


def product(a, b):
    return np.array([a[0] * b[0] - a[1:] @ b[1:],
                     *(a[0] * b[1:] + b[0] * a[1:] + np.cross(a[1:], b[1:]))])


def constituents(kind):
    return [sphere for sphere in kind.spheres if sphere.type != kind.name]


class Run:
    """One simulation, with one particle for each body, or with `loose` one for each sphere.

    A sphere's own inertia is `factor` m r². Without that, nothing turns.
    """

    def __init__(self, counts, box, seed, factor=None, loose=False, moving=True):
        self.counts, self.box, self.loose, self.turning = counts, box, loose, factor is not None
        self.bodies = gases.scatter(counts, box, seed)
        self.types = list(dict.fromkeys([kind.name for kind in counts if not loose]
                                        + gases.type_names(counts)))
        self.files, self.rigid, self.forces, self.constraints = [], None, [], []
        rows = [(sphere.type, sphere.radius, sphere.mass, position, velocity)
                for _, sphere, position, velocity in gases.particles(self.bodies)] if loose else [
            (body.kind.name, self.radius(body.kind.name), body.kind.mass, body.position,
             body.velocity) for body in self.bodies]
        names, radii, masses, positions, velocities = zip(*rows)
        self.snapshot = self.empty_snapshot(len(rows))
        data = self.snapshot.particles
        data.types = self.types
        data.typeid[:] = [self.types.index(name) for name in names]
        data.position[:], data.image[:] = box.wrap(np.array(positions))
        if moving:
            data.diameter[:], data.mass[:] = 2 * np.array(radii), masses
            data.velocity[:] = velocities
        if self.turning or not moving:
            data.orientation[:] = [body.orientation for body in self.bodies]
        if self.turning:
            for index, body in enumerate(self.bodies):
                inertia = body.kind.inertia(factor) * [box.dimensions == 3, box.dimensions == 3, 1]
                momentum = inertia * gases.rotate(gases.conjugate(body.orientation), body.spin)
                data.moment_inertia[index] = inertia
                data.angmom[index] = 2 * product(body.orientation, np.array([0, *momentum]))

    def radius(self, name):
        """0 for a central particle that is no sphere of its body."""
        return next((sphere.radius for kind in self.counts for sphere in kind.spheres
                     if sphere.type == name), 0.0)

    def empty_snapshot(self, size):
        x, y, z = (*self.box.lengths, 0)[:3]
        snapshot = hoomd.Snapshot()
        snapshot.configuration.box = [x, y, z, self.box.xy / y, 0, 0]
        snapshot.particles.N = size
        return snapshot

    def start(self):
        self.simulation = hoomd.Simulation(hoomd.device.CPU(), seed=1)
        self.simulation.create_state_from_snapshot(self.snapshot)
        return self

    def take_snapshot(self):
        return self.simulation.state.get_snapshot()

    def make_bodies(self):
        self.rigid = hoomd.md.constrain.Rigid()
        for kind in filter(constituents, self.counts):
            spheres = constituents(kind)
            self.rigid.body[kind.name] = {
                "constituent_types": [sphere.type for sphere in spheres],
                "positions": [sphere.position for sphere in spheres],
                "orientations": [(1, 0, 0, 0)] * len(spheres)}
        self.rigid.create_bodies(self.simulation.state)
        return self

    def size_constituents(self, masses=True):
        """Gives them what create_bodies does not, and HOOMD has no use for."""
        snapshot = self.take_snapshot()
        data = snapshot.particles
        for sphere in itertools.chain(*map(constituents, self.counts)):
            chosen = data.typeid == self.types.index(sphere.type)
            data.diameter[chosen] = 2 * sphere.radius
            if masses:
                data.mass[chosen] = sphere.mass
        self.restore(snapshot)
        return self

    def restore(self, snapshot):
        self.simulation.state.set_snapshot(snapshot)

    def write(self, name, frames=1, dynamic=EVERYTHING, diameters=True, shapes=None,
              options=None, **facts):
        path = FOLDER / f"v{VERSION}-{name}.gsd"
        self.add_writer(path, [STEPS - 10 * frame for frame in range(frames)], dynamic, diameters,
                        shapes, options or {})
        self.files.append((path, {"frames": frames, "precision": gases.SINGLE, "adds": [],
                                  **facts}))
        return self

    def add_writer(self, path, steps, dynamic, diameters, shapes, options):
        trigger = hoomd.trigger.Or([hoomd.trigger.On(step) for step in steps])
        writer = hoomd.write.GSD(trigger, str(path), mode="wb", dynamic=dynamic, **options)
        writer.write_diameter = diameters
        if shapes is not None:
            logger = hoomd.logging.Logger()
            logger.add(shapes, quantities=["type_shapes"])
            writer.logger = logger
        self.simulation.operations.writers.append(writer)

    def repulsions(self):
        """Soft ones that reach past contact, so that each frame has its own energy."""
        for pair in itertools.combinations_with_replacement(self.types, 2):
            radii = [self.radius(name) for name in pair]
            yield pair, {"epsilon": 6.0 * all(radii), "sigma": 0.6 * sum(radii) or 1.0}

    def integrate(self):
        pair = hoomd.md.pair.Gaussian(hoomd.md.nlist.Tree(0.2, ["body", "bond", "constraint"]), 1.8)
        for names, parameters in self.repulsions():
            pair.params[names] = parameters
        movers = hoomd.filter.Rigid(("center", "free")) if self.rigid else hoomd.filter.All()
        self.simulation.operations.integrator = hoomd.md.Integrator(
            STEP, integrate_rotational_dof=self.turning, forces=[pair, *self.forces],
            constraints=self.constraints, rigid=self.rigid,
            methods=[hoomd.md.methods.ConstantVolume(movers)])
        thermo = hoomd.md.compute.ThermodynamicQuantities(hoomd.filter.All())
        self.simulation.operations.computes.append(thermo)
        self.simulation.run(STEPS)
        self.finish(thermo.translational_kinetic_energy,
                    thermo.rotational_kinetic_energy if self.turning else None,
                    "md.compute.ThermodynamicQuantities")

    def sample(self, integrator):
        self.simulation.operations.integrator = integrator
        self.simulation.run(STEPS)
        assert integrator.overlaps == 0
        self.finish(None, None, None)

    def finish(self, translational, rotational, source):
        self.flush()
        facts = gases.describe(self.counts, self.box) | {
            "translational": translational, "rotational": rotational, "reported_by": source}
        snapshot = self.take_snapshot()
        data = snapshot.particles
        if self.loose:
            facts |= self.rigid_motion(data)
            shapes = zip(data.position.reshape(-1, 2, 3), data.diameter.reshape(-1, 2) / 2)
        else:
            shapes = map(gases.outline, [body.kind for body in self.bodies], data.position,
                         data.orientation)
        if source:
            gases.check_apart(self.box, list(shapes))
        for path, own in self.files:
            gases.record(path, facts | own)

    def flush(self):
        for writer in self.simulation.operations.writers:
            writer.flush()

    def rigid_motion(self, data):
        """HOOMD counts all of a loose dimer's energy as translation, so this split is ours."""
        points = (data.position + data.image @ self.box.edges).reshape(-1, 2, 3)
        masses, velocities = data.mass.reshape(-1, 2), data.velocity.reshape(-1, 2, 3)
        bonds = points[:, 0] - points[:, 1]
        lengths = np.linalg.norm(bonds, axis=1)
        across = np.cross(velocities[:, 0] - velocities[:, 1], bonds / lengths[:, None])
        momenta, total = (masses[:, :, None] * velocities).sum(axis=1), masses.sum(axis=1)
        return {"rigid_motion": {
            "translational": 0.5 * np.sum(momenta**2 / total[:, None]),
            "rotational": 0.5 * np.sum((masses.prod(axis=1) / total)[:, None] * across**2)},
            "bond_lengths": [lengths.min(), lengths.max()]}


class OldRun(Run):
    """The same in the interface of version 2."""

    def empty_snapshot(self, size):
        hoomd.context.initialize("--mode=cpu --notice-level=0")
        x, y, z = (*self.box.lengths, 1)[:3]
        box = hoomd.data.boxdim(x, y, z, self.box.xy / y, dimensions=self.box.dimensions)
        return hoomd.data.make_snapshot(size, box, dtype="double")

    def start(self):
        self.system = hoomd.init.read_snapshot(self.snapshot)
        self.writers = []
        return self

    def take_snapshot(self):
        return self.system.take_snapshot(dtype="double")

    def restore(self, snapshot):
        self.system.restore_snapshot(snapshot)

    def make_bodies(self):
        self.rigid = hoomd.md.constrain.rigid()
        for kind in self.counts:
            self.rigid.set_param(kind.name, [sphere.type for sphere in constituents(kind)],
                                 [sphere.position for sphere in constituents(kind)])
        self.rigid.create_bodies()
        return self

    def add_writer(self, path, *_):
        self.writers.append(str(path))

    def integrate(self):
        cells = hoomd.md.nlist.tree(r_buff=0.2)
        pair = hoomd.md.pair.gauss(1.8, cells)
        cells.reset_exclusions([])  # which would need a larger box
        for names, parameters in self.repulsions():
            pair.pair_coeff.set(*names, **parameters)
        hoomd.md.integrate.mode_standard(STEP, aniso=self.turning)
        hoomd.md.integrate.nve(hoomd.group.rigid_center() if self.rigid else hoomd.group.all())
        names = ["translational_kinetic_energy", "rotational_kinetic_energy"]
        log = hoomd.analyze.log(None, names, 1)
        hoomd.run(STEPS, quiet=True)
        self.finish(log.query(names[0]), log.query(names[1]) if self.turning else None,
                    "compute.thermo")

    def flush(self):
        for path in self.writers:
            hoomd.dump.gsd(path, None, hoomd.group.all(), overwrite=True)


def in_every_version(make):
    make(SPHERES, SOLID, 1).start().write("spheres").integrate()
    make(SPHERES, FLAT, 2).start().write("discs").integrate()
    for name, counts, box, seed, factor in [
        ("dumbbells", {DUMBBELL: 10}, SOLID, 3, 0.4),
        ("bent", {BENT: 10}, SOLID, 4, 0.4),
        ("flat-molecules", {PEAR: 5, BENT: 4}, WIDE, 5, 0.5),
    ]:
        run = make(counts, box, seed, factor).start().make_bodies().size_constituents()
        run.write(name).integrate()


def rigid_bodies():
    # As in most scripts: no diameters are written, and the constituents keep the default mass.
    run = Run({UNIT_DUMBBELL: 10}, SOLID, 6, factor=0).start().make_bodies()
    run.write("plain-dumbbells", frames=2, diameters=False).integrate()

    run = Run({PEAR: 12}, SOLID, 7, 0.4).start().make_bodies().size_constituents(masses=False)
    run.write("pears-no-masses", adds=[SHARES]).integrate()
    run = Run({PEAR: 12}, SOLID, 7, 0.4).start().make_bodies().size_constituents()
    run.write("pears", frames=2).integrate()
    for name, counts, box, seed, factor in [
        ("chains", {CHAIN: 9}, ROOMY, 8, 0.4),
        ("flat-chains", {CHAIN: 8}, WIDE, 9, 0.5),
        ("dumbbells-and-spheres", {DUMBBELL: 5, SMALL: 6}, SOLID, 10, 0.4),
        ("tilted-molecules", {PEAR: 5, BENT: 4}, centred(6.5, 6.0, 5.5, xy=2.25), 11, 0.4),
    ]:
        run = Run(counts, box, seed, factor).start().make_bodies().size_constituents()
        run.write(name).integrate()


def spheres():
    run = Run(SPHERES, SOLID, 12).start()
    run.write("trajectory", frames=3)
    run.write("double", options={"precision": "double"}, precision=gases.DOUBLE)
    run.write("no-diameters", diameters=False, adds=[RADII])
    run.write("stale", frames=3, dynamic=["property"], adds=[VELOCITIES])
    run.write("stale-images", frames=3, dynamic=["property", "particles/velocity"])
    run.integrate()
    run = Run(SPHERES, SOLID, 13, factor=0.4).start()
    run.write("spinning", frames=2)
    run.write("stale-spins", frames=2, dynamic=["property", "particles/velocity"],
              adds=[VELOCITIES])
    run.integrate()
    Run(SPHERES, FLAT, 14, factor=0.5).start().write("spinning-discs", frames=2).integrate()
    Run(SPHERES, centred(5.5, 5.0, 4.5, xy=1.75), 15).start().write("tilted").integrate()
    Run(SPHERES, centred(8.0, 7.0, xy=-2.625), 16).start().write("tilted-discs").integrate()
    run = Run(SPHERES, SOLID, 17)
    run.snapshot.particles.charge[:] = np.array([0.5, -0.7])[run.snapshot.particles.typeid]
    run.start().write("charges", beyond="charges").integrate()


def loose_dimers():
    count = 10
    pairs = np.arange(2 * count).reshape(-1, 2)
    for name, seed in ("constrained", 18), ("floppy", 19), ("bonded", 20):
        run = Run({POINT_PEAR: count}, SOLID, seed, loose=True)
        if name == "floppy":
            run.snapshot.particles.body[:] = -2 - np.arange(2 * count) // 2
        if name == "constrained":
            links = run.snapshot.constraints
            links.N = count
            links.group[:], links.value[:] = pairs, 0.75
            run.constraints.append(hoomd.md.constrain.Distance())
        else:
            links = run.snapshot.bonds
            links.N, links.types = count, ["stalk"]
            links.group[:] = pairs
            run.forces.append(hoomd.md.bond.Harmonic())
            run.forces[0].params["stalk"] = {"k": 2000.0, "r0": 0.75}
        adds = [] if name == "constrained" else ["one length for the bonds, which vibrate"]
        run.start().write(name, adds=adds).integrate()


def rods():
    ends = [(0, 0, -ROD.length / 2), (0, 0, ROD.length / 2)]
    run = Run({ROD: 10}, ROOMY, 28, factor=0.4).start()
    # These forces are too weak to matter. They are here for the shapes that they log.
    cells = hoomd.md.nlist.Tree(0.2)
    hull = hoomd.md.pair.aniso.ALJ(cells, 1.0)
    hull.params["rod", "rod"] = {"epsilon": 1e-9, "sigma_i": 0.6, "sigma_j": 0.6, "alpha": 0,
                                 "contact_ratio_i": 0, "contact_ratio_j": 0}
    hull.shape["rod"] = {"vertices": ends, "faces": [[0, 1]], "rounding_radii": 0.3}
    oval = hoomd.md.pair.aniso.GayBerne(cells, 1.0)
    oval.params["rod", "rod"] = {"epsilon": 1e-9, "lperp": 0.3, "lpar": 1.05}
    run.forces += [hull, oval]
    run.write("rods", frames=2, shapes=hull)
    run.write("rods-no-shapes", adds=["that the rods are capsules, and their length"])
    run.write("ellipsoids", shapes=oval, beyond="ellipsoids", packing_fraction=None,
              kinds={"rod": {"diameters": [0.6, 0.6, 2.1], "mass": 2.5}})
    run.integrate()


def monte_carlo():
    """These files have no masses, diameters or velocities: only type_shapes."""
    def sample(name, counts, box, seed, integrator, shapes, **facts):
        counts = {replace(kind, spheres=tuple(
            sphere._replace(mass=sphere.mass / kind.mass) for sphere in kind.spheres)): count
            for kind, count in counts.items()}
        run = Run(counts, box, seed, moving=False)
        run.snapshot.particles.types = [kind.name for kind in counts]
        for kind, shape in zip(counts, shapes):
            integrator.shape[kind.name] = shape
        run.start().write(name, 2, ["property"], False, integrator,
                          **{"adds": [VELOCITIES], **facts}).sample(integrator)

    kinds = hoomd.hpmc.integrate
    balls = [{"diameter": 2 * kind.spheres[0].radius} for kind in SPHERES]
    sample("mc-spheres", SPHERES, SOLID, 22, kinds.Sphere(), balls)
    sample("mc-discs", SPHERES, FLAT, 23, kinds.Sphere(), balls)
    sample("mc-rods", {ROD: 10}, ROOMY, 24, kinds.ConvexSpheropolyhedron(),
           [{"vertices": [(0, 0, -0.75), (0, 0, 0.75)], "sweep_radius": 0.3}])
    lying = replace(ROD, axis=(1, 0, 0))
    along_x = {"vertices": [(-0.75, 0, 0), (0.75, 0, 0)], "sweep_radius": 0.3}
    sample("mc-rods-along-x", {lying: 8, SMALL: 4}, ROOMY, 25, kinds.ConvexSpheropolyhedron(),
           [along_x, {"vertices": [(0, 0, 0)], "sweep_radius": 0.4}])
    # ConvexSpheropolygon cannot log a shape of two vertices.
    sample("mc-flat-rods", {lying: 8}, WIDE, 26, kinds.ConvexSpheropolyhedron(), [along_x])
    sample("mc-unions", {PEAR: 5, BENT: 4}, ROOMY, 27, kinds.SphereUnion(),
           [{"shapes": [{"diameter": 2 * sphere.radius} for sphere in kind.spheres],
             "positions": [sphere.position for sphere in kind.spheres]} for kind in (PEAR, BENT)],
           precision=1e-5, adds=[VELOCITIES, "how a body's mass is shared among its spheres"])


if __name__ == "__main__":
    in_every_version(OldRun if VERSION == 2 else Run)
    if VERSION >= 4:
        rigid_bodies()
    if VERSION >= 7:
        for make_files in spheres, loose_dimers, rods, monte_carlo:
            make_files()
