"""Runs LAMMPS on small gases, and has it write the files in lammps/."""

import math
from dataclasses import replace

import numpy as np
from lammps import lammps

import gases
from gases import BENT, DUMBBELL, HEAVY, LARGE, LIGHT, PEAR, POINT_BENT, POINT_PEAR, SMALL, Box

FOLDER = gases.HERE / "lammps"
STEPS = 40
SIX_DIGITS = 1e-5  # of an energy or a volume, from the default format %g

SOLID = Box((5.5, 5.0, 4.5), (-1.5, 2.25, -3.0))
ROOMY = Box((6.5, 6.0, 5.5), (-1.5, 2.25, -3.0))
FLAT = Box((8.0, 7.0), (-2.5, 1.25, -0.5))
WIDE = Box((10.0, 9.0), (-2.5, 1.25, -0.5))
SPHERES = {SMALL: 7, LARGE: 5}
POINTS = {LIGHT: 7, HEAVY: 5}

MOTION = "x y z ix iy iz vx vy vz"
SPIN = "omegax omegay omegaz"
GRAINS = f"id type mass radius {MOTION} {SPIN}"

RADII = "the radii"
MASSES = "the masses"
VELOCITIES = "new velocities"
BOX = "the box and its boundaries"
PERIODIC = "that the box is periodic"
INERTIA = "the inertia: LAMMPS takes a disc's as a ball's, 2/5 m r^2"
RATE = "the shear rate, if the flow is to go on"


def words(values):
    return " ".join(str(value) for value in np.ravel(values).tolist())


class Run:
    """One simulation. Ask for its dumps, then call `finish`, then ask for its data files."""

    def __init__(self, style, counts, box, seed, boundary="p p p", units="lj", prism=False):
        self.style, self.counts, self.units, self.boundary = style, counts, units, boundary
        self.box = replace(box, periodic=tuple(side == "p" for side in boundary.split()))
        self.bodies = gases.scatter(counts, self.box, seed)
        self.types = gases.type_names(counts)
        self.finite = "sphere" in style or "ellipsoid" in style
        self.bonded = any(word in style for word in ("bond", "molecular", "full"))
        self.dumps, self.facts = [], {}
        self.lammps = lammps(cmdargs=["-log", "none", "-screen", "none"])
        self.do = self.lammps.commands_string
        low = np.array(box.origin)
        bounds = words(np.transpose([low, low + box.edges.diagonal()]))
        tilted = prism or box.xy or box.xz
        region = f"prism {bounds} {box.xy} {box.xz} 0" if tilted else f"block {bounds}"
        topology = "bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 4" * self.bonded
        self.angled = "molecular" in style or "full" in style
        topology += " angle/types 1 extra/angle/per/atom 1" * self.angled
        self.do(f"""
            units {units}
            dimension {box.dimensions}
            boundary {boundary}
            atom_style {style}
            atom_modify map yes sort 10 2.0
            region cell {region}
            create_box {len(self.types)} cell {topology}""")
        self.add_atoms()
        self.add_forces()
        self.computes = [("translational", "all ke")]

    def add_atoms(self):
        for atom, (number, sphere, position, velocity) in enumerate(
                gases.particles(self.bodies), 1):
            body, type_ = self.bodies[number], self.types.index(sphere.type) + 1
            position, image = self.box.wrap(position)
            vx, vy, vz = velocity * {"lj": 1, "metal": 2, "real": 0.002}[self.units]
            self.do(f"""
                create_atoms {type_} single {words(position)} units box
                set atom {atom} image {words(image)} vx {vx} vy {vy} vz {vz}""")
            if "sphere" in self.style:
                self.do(f"set atom {atom} diameter {2 * sphere.radius} omega {words(body.spin)}")
            if "ellipsoid" in self.style:
                width = 2 * sphere.radius
                angle = math.degrees(2 * math.acos(body.orientation[0]))
                self.do(f"""
                    set atom {atom} shape {width} {width} {width + body.kind.length}
                    set atom {atom} quat {words(body.orientation[1:])} {angle}
                    set atom {atom} angmom {words(0.3 * body.spin)}""")
            if self.finite:
                self.do(f"set atom {atom} mass {sphere.mass}")
            if not self.finite or self.bonded or "dipole" in self.style:
                # A hybrid style wants a mass for each type too, and ignores it.
                self.do(f"mass {type_} {1.0 if self.finite else sphere.mass}")
            if self.bonded and len(body.kind.spheres) > 1:
                self.do(f"set atom {atom} mol {number + 1}")

    def add_forces(self):
        """A soft repulsion that reaches past contact, so that each frame has its own energy."""
        radii = {sphere.type: sphere.radius for kind in self.counts for sphere in kind.spheres}
        strength, step = {"lj": (4.0, 0.0025), "metal": (0.02, 0.001),
                          "real": (0.5, 1.0)}[self.units]
        self.do(f"pair_style soft 2.0\ntimestep {step}\ncomm_modify cutoff 3.0")
        for i, first in enumerate(self.types, 1):
            for j, second in enumerate(self.types[i - 1:], i):
                self.do(f"pair_coeff {i} {j} {strength} {1.6 * (radii[first] + radii[second]):g}")
        if self.bonded:
            self.do("bond_style zero\nbond_coeff 1 0.75")
        if self.angled:
            self.do("angle_style zero\nangle_coeff 1")

    def join(self):
        first = 1
        for body in self.bodies:
            size = len(body.kind.spheres)
            for other in range(first + 1, first + size):
                self.do(f"create_bonds single/bond 1 {first} {other}")
            if size == 3:
                self.do(f"create_bonds single/angle 1 {first + 1} {first} {first + 2}")
            first += size
        return self

    def move(self, fix):
        self.do(f"fix move all {fix}")
        if fix.startswith("rigid"):
            self.computes = [("translational", "all ke/rigid move"),
                             ("rotational", "all erotate/rigid move")]
        elif fix.startswith("nve/"):
            self.computes += [("rotational", "all " + fix.split()[0].replace("nve", "erotate"))]
        if self.box.dimensions == 2:
            self.do("fix flat all enforce2d")
        return self

    def shear(self, rate):
        low = self.box.origin[1]
        self.do(f"""
            variable flow atom {rate}*(y-{low})
            velocity all set v_flow 0 0 sum yes units box
            fix shear all deform 1 xy erate {rate} remap v
            compute thermal all temp/deform
            compute_modify thermal extra/dof 0""")
        self.facts["shear_rate"] = rate
        return self

    def label(self):
        self.do("labelmap atom " + " ".join(f"{i} {name}" for i, name in enumerate(self.types, 1)))
        return self

    def dump(self, name, style, columns="", modify="sort id", frames=1, **facts):
        number = len(self.dumps)
        every = STEPS // max(frames - 1, 1)
        self.do(f"dump d{number} all {style} {every} {FOLDER / name} {columns}")
        self.do(f"dump_modify d{number} delay {STEPS * (frames == 1)} {modify}")
        self.dumps.append((name, {"frames": frames, "precision": SIX_DIGITS, "adds": [], **facts}))

    def finish(self):
        for number, (_, compute) in enumerate(self.computes):
            self.do(f"compute e{number} {compute}")
        shown = [f"c_e{number}" for number in range(len(self.computes))]
        shown += ["c_thermal"] * ("shear_rate" in self.facts)
        self.do(f"thermo_style custom {' '.join(shown)}\nthermo_modify norm no\nrun {STEPS}")
        thermo, reported = self.lammps.last_thermo(), {}
        for (name, _), column in zip(self.computes, shown):
            reported[name] = reported.get(name, 0.0) + thermo[column]
        if "shear_rate" in self.facts:
            self.facts["translational_less_flow"] = (
                0.5 * self.box.dimensions * len(self.bodies) * thermo["c_thermal"])
        if self.units != "lj":
            self.facts["energy_unit"] = self.lammps.extract_global("mvv2e")
        low, high, xy, *_ = self.lammps.extract_box()
        self.box = replace(self.box, origin=low, xy=xy,
                           lengths=np.subtract(high, low)[:self.box.dimensions])
        self.check_apart()
        self.facts = {
            **gases.describe(self.counts, self.box), "types": self.types,
            "rotational": None, **reported,
            "reported_by": "compute " + ", ".join(text.split()[1] for _, text in self.computes),
            **self.facts}
        for number, (name, facts) in enumerate(self.dumps):
            self.do(f"undump d{number}")
            gases.record(FOLDER / name, self.facts | facts)
        return self

    def check_apart(self):
        points = np.reshape(self.lammps.gather_atoms("x", 1, 3), (-1, 3))
        ends = np.cumsum([len(body.kind.spheres) for body in self.bodies])
        shapes = [(centres, np.array([sphere.radius for sphere in body.kind.spheres]))
                  for body, centres in zip(self.bodies, np.split(points, ends))]
        gases.check_apart(self.box, shapes)
        if "s" not in self.boundary and min(self.box.wall_gap(*shape) for shape in shapes) < 0:
            raise RuntimeError("a body reaches into a wall")

    def data(self, name, options="", adds=(), **facts):
        self.do(f"write_data {FOLDER / name} {options}")
        gases.record(FOLDER / name, self.facts | {
            "frames": 1, "precision": gases.DOUBLE, "adds": [PERIODIC, *adds], **facts})


def points():
    run = Run("atomic", POINTS, SOLID, 1).move("nve")
    run.dump("atom.dump", "atom", modify="", frames=3, adds=[MASSES, RADII, VELOCITIES])
    run.dump("atom-images.dump", "atom", modify="scale no image yes",
             adds=[MASSES, RADII, VELOCITIES])
    run.dump("points.dump", "custom", "id type x y z vx vy vz", frames=3, adds=[MASSES, RADII])
    run.dump("points.xyz", "xyz", frames=2, origin=None, adds=[BOX, MASSES, RADII, VELOCITIES])
    run.dump("points.extxyz", "extxyz", modify="element C O", frames=2, origin=None,
             adds=[MASSES, RADII])
    run.finish().data("atomic.data", adds=[RADII])

    run = Run("charge", POINTS, SOLID, 2).move("nve")
    run.do("set type 1 charge 0.5\nset type 2 charge -0.7")
    run.finish().data("charge.data", "pair ij", [RADII], beyond="charges")


def units():
    counts = {gases.single("Ar", 1.7, 39.948): 7, gases.single("Kr", 1.8, 83.798): 5}
    box = Box((18.0, 17.0, 16.0), (-9.0, -8.5, 0.0))
    run = Run("atomic", counts, box, 3, units="real").label().move("nve")
    run.dump("real.dump", "custom", f"id typelabel mass {MOTION}", "sort id units yes time yes",
             frames=3, adds=[RADII])
    run.finish().data("real-labels.data", "types labels", [RADII])
    run = Run("atomic", counts, box, 4, units="metal").move("nve")
    run.dump("metal.dump", "custom", "id type element mass xsu ysu zsu vx vy vz",
             "element Ar Kr units yes", adds=[RADII])
    run.dump("metal.extxyz", "extxyz", modify="element Ar Kr mass yes", origin=None, adds=[RADII])
    run.finish()


def spheres():
    run = Run("sphere", SPHERES, SOLID, 5).move("nve/sphere")
    run.do("compute energy all ke/atom\nvariable speed atom sqrt(vx^2+vy^2+vz^2)")
    run.dump("spheres.dump", "custom", GRAINS, frames=3)
    run.dump("spheres-exact.dump", "custom", GRAINS, "sort id format float %.17g time yes",
             precision=gases.DOUBLE)
    run.dump("spheres-unsorted.dump", "custom", f"type xu yu zu id diameter mass vx vy vz {SPIN}",
             modify="")
    run.dump("spheres-no-mass.dump", "custom", f"id type radius x y z vx vy vz {SPIN}",
             adds=[MASSES])
    run.dump("spheres-derived.dump", "custom", f"{GRAINS} fx fy fz tqx proc c_energy v_speed")
    run.finish().data("spheres.data")

    run = Run("sphere", SPHERES, SOLID, 6).label().move("nve/sphere")
    run.dump("spheres-labels.dump", "custom", GRAINS.replace("type", "type typelabel"))
    run.finish().data("spheres-labels.data")

    run = Run("hybrid sphere dipole", SPHERES, SOLID, 7).move("nve/sphere")
    run.do("set type 1 charge 0.5\nset type 2 charge -0.7\nset group all dipole/random 7 0.8")
    run.do("compute energy all ke/atom")
    run.dump("dipoles.dump", "custom", f"{GRAINS} q mux muy muz fx fy fz c_energy",
             beyond="charges and dipoles")
    run.finish().data("dipoles.data", beyond="charges and dipoles")


def discs():
    run = Run("sphere", SPHERES, FLAT, 8).move("nve/sphere")
    run.dump("discs.dump", "custom", GRAINS, frames=3, adds=[INERTIA])
    run.dump("discs-no-z.dump", "custom", "id type mass radius x y ix iy vx vy omegaz",
             adds=[INERTIA])
    run.dump("discs-omegaz.dump", "custom", "id type mass diameter x y z vx vy vz omegaz",
             adds=[INERTIA])
    run.dump("discs-scaled.dump", "custom", "id type mass radius xs ys zs vx vy omegaz",
             adds=[INERTIA])
    run.finish().data("discs.data", adds=[INERTIA])

    # compute erotate/sphere knows nothing of the keyword disc, so LAMMPS is given the sum to do.
    counts = {gases.single(kind.name, radius, 2 * math.pi * radius**2): count
              for kind, count in SPHERES.items() for radius in [kind.spheres[0].radius]}
    run = Run("sphere", counts, FLAT, 9).move("nve/sphere disc")
    run.do("""
        set group all density/disc 2.0
        compute disc all property/atom radius omegaz
        variable disc atom 0.25*mass*c_disc[1]^2*c_disc[2]^2""")
    run.computes[1:] = [("rotational", "all reduce sum v_disc"),
                        ("rotational_as_balls", "all erotate/sphere")]
    run.dump("true-discs.dump", "custom", "id type mass radius x y vx vy omegaz")
    run.finish().data("true-discs.data")

    run = Run("atomic", POINTS, FLAT, 10).move("nve")
    run.dump("flat-atom.dump", "atom", adds=[MASSES, RADII, VELOCITIES])
    run.dump("flat-points.dump", "custom", "id type mass x y z vx vy vz", adds=[RADII])
    run.finish().data("flat-points.data", adds=[RADII])


def walls():
    run = Run("sphere", SPHERES, ROOMY, 11, "p p f").move("nve/sphere")
    run.dump("slit.dump", "custom", GRAINS)
    run.finish().data("slit.data", adds=["that z has walls"])
    run = Run("sphere", SPHERES, ROOMY, 12, "f f f").move("nve/sphere")
    run.dump("closed.dump", "custom", GRAINS)
    run.finish()
    run = Run("sphere", SPHERES, FLAT, 13, "p f p").move("nve/sphere")
    run.dump("channel.dump", "custom", GRAINS, adds=[INERTIA])
    run.finish()
    room = ["room along z: a shrink-wrapped face passes through the outermost centre"]
    run = Run("sphere", SPHERES, ROOMY, 14, "p p s").move("nve/sphere")
    run.dump("shrunk.dump", "custom", GRAINS, adds=room)
    run.finish()
    run = Run("sphere", SPHERES, ROOMY, 15, "p p fm").move("nve/sphere")
    run.dump("floor.dump", "custom", GRAINS)
    run.finish()


def tilts():
    run = Run("sphere", SPHERES, replace(SOLID, xy=1.75), 16).move("nve/sphere")
    run.dump("tilted.dump", "custom", GRAINS)
    run.dump("tilted-scaled.dump", "custom",
             f"id type mass radius xs ys zs ix iy iz vx vy vz {SPIN}")
    run.dump("tilted-unwrapped.dump", "custom", f"id type mass radius xu yu zu vx vy vz {SPIN}")
    run.finish().data("tilted.data")
    run = Run("sphere", SPHERES, replace(SOLID, xy=-2.25), 17).move("nve/sphere")
    run.dump("tilted-back.dump", "custom", GRAINS)
    run.finish()
    run = Run("sphere", SPHERES, SOLID, 18, prism=True).move("nve/sphere")
    run.dump("tilted-zero.dump", "custom", GRAINS)
    run.finish().data("tilted-zero.data")
    run = Run("sphere", SPHERES, replace(FLAT, xy=-2.5), 19).move("nve/sphere")
    run.dump("tilted-discs.dump", "custom", GRAINS, adds=[INERTIA])
    run.finish().data("tilted-discs.data", adds=[INERTIA])
    run = Run("sphere", SPHERES, replace(SOLID, xy=1.0, xz=0.75), 20).move("nve/sphere")
    run.dump("tilted-xz.dump", "custom", GRAINS, beyond="a tilt xz")
    run.finish()

    run = Run("sphere", SPHERES, replace(SOLID, xy=1.0), 21).shear(0.5).move("nve/sphere")
    run.dump("sheared.dump", "custom", GRAINS, "sort id time yes", frames=3, adds=[RATE])
    run.finish().data("sheared.data", adds=[RATE])
    # This tilt passes half the box on the way, so LAMMPS flips it.
    run = Run("sphere", SPHERES, replace(FLAT, xy=3.8), 22).shear(0.5).move("nve/sphere")
    run.dump("sheared-discs.dump", "custom", GRAINS, frames=3, adds=[INERTIA, RATE])
    run.finish()


def molecules():
    grains = f"id mol type mass radius {MOTION} {SPIN}"
    style = "hybrid sphere molecular"
    run = Run(style, {DUMBBELL: 8}, ROOMY, 23).move("rigid/small molecule")
    run.dump("dumbbells.dump", "custom", grains, frames=2)
    run.finish().data("dumbbells.data")
    run = Run(style, {PEAR: 12}, SOLID, 24).join().move("rigid molecule")
    run.dump("pears.dump", "custom", grains, modify="")
    run.dump("pears-no-images.dump", "custom", f"id mol type mass radius x y z vx vy vz {SPIN}")
    run.finish().data("pears.data")
    run = Run(style, {BENT: 8}, ROOMY, 25).join().move("rigid/small molecule")
    run.dump("bent.dump", "custom", grains)
    run.finish().data("bent.data")
    run = Run(style, {PEAR: 5, BENT: 4}, replace(ROOMY, xy=2.0), 26).join()
    run.move("rigid/small molecule").dump("tilted-molecules.dump", "custom", grains)
    run.finish().data("tilted-molecules.data")
    run = Run(style, {PEAR: 5, BENT: 4}, WIDE, 27).join().move("rigid/small molecule")
    run.dump("flat-molecules.dump", "custom", grains, adds=[INERTIA])
    run.finish().data("flat-molecules.data", adds=[INERTIA])

    # Free spheres keep the molecule id 0.
    run = Run(style, {DUMBBELL: 5, SMALL: 6}, ROOMY, 28)
    run.do("""
        group joined type 1
        group free type 2
        fix move joined rigid/small molecule
        fix free free nve/sphere""")
    run.computes = [("translational", "all ke/rigid move"), ("translational", "free ke"),
                    ("rotational", "all erotate/rigid move"), ("rotational", "free erotate/sphere")]
    run.dump("dumbbells-and-spheres.dump", "custom", grains)
    run.finish().data("dumbbells-and-spheres.data")


def point_molecules():
    atoms = f"id mol type mass {MOTION}"
    adds = [RADII, "that the masses are points"]
    run = Run("bond", {POINT_PEAR: 9}, ROOMY, 29).join().move("rigid/small molecule")
    run.dump("point-pears.dump", "custom", atoms, adds=adds)
    run.finish().data("point-pears.data", adds=adds)
    run = Run("molecular", {POINT_BENT: 8}, ROOMY, 30).join().move("rigid molecule")
    run.dump("point-bent.dump", "custom", atoms, adds=adds)
    run.finish().data("point-bent.data", adds=adds)
    run = Run("full", {POINT_PEAR: 5, POINT_BENT: 4}, ROOMY, 31).label()
    run.do("labelmap bond 1 stalk\nlabelmap angle 1 elbow")
    run.join().move("rigid/small molecule")
    run.dump("full.dump", "custom", f"{atoms} q", adds=adds)
    run.finish().data("full.data", adds=adds)
    run.data("full-labels.data", "types labels", adds)
    run.do("set type 1 charge -0.8\nset type 2 charge 0.4")
    run.data("full-charged.data", adds=adds, beyond="charges")


def ellipsoids():
    shape = "compute q all property/atom quatw quati quatj quatk\n" \
            "compute shape all property/atom shapex shapey shapez"
    columns = f"id type mass {MOTION} angmomx angmomy angmomz c_q[*] c_shape[*]"
    names = "sort id " + " ".join(
        f"colname {column} {name}" for column, name in enumerate(
            ["quatw", "quati", "quatj", "quatk", "shapex", "shapey", "shapez"], 16))
    run = Run("ellipsoid", SPHERES, SOLID, 32).move("nve/asphere")
    run.do(shape)
    run.dump("round-ellipsoids.dump", "custom", columns, names)
    run.dump("round-ellipsoids-computes.dump", "custom", columns,
             adds=["the radii, unless c_shape is taken for the diameters"])
    run.finish().data("round-ellipsoids.data")

    run = Run("ellipsoid", {gases.ROD: 10}, ROOMY, 33).move("nve/asphere")
    run.do(shape)
    volume = 10 * gases.ball(0.3, 3) * 2.1 / 0.6
    run.facts |= {"kinds": {"rod": {"diameters": [0.6, 0.6, 2.1], "mass": 2.5}},
                  "packing_fraction": volume / math.prod(ROOMY.lengths), "beyond": "ellipsoids"}
    run.dump("ellipsoids.dump", "custom", columns, names)
    run.dump("ellipsoids-computes.dump", "custom", columns)
    run.finish().data("ellipsoids.data")

    # Only a style with ellipsoids has angmom, and only one with spheres has a diameter.
    run = Run("hybrid sphere ellipsoid", SPHERES, SOLID, 34).move("nve/asphere")
    run.dump("spheres-angmom.dump", "custom",
             "id type mass diameter xu yu zu vx vy vz angmomx angmomy angmomz", modify="")
    run.finish()


if __name__ == "__main__":
    for make in points, units, spheres, discs, walls, tilts, molecules, point_molecules, ellipsoids:
        make()
