"""An integrator for a few rigid bodies, which finds where the scenes of tests/cases/scenes end.

It shares neither code nor method with the simulator. Orientations come from a Runge-Kutta solver,
contacts from dense samples of every gap and Brent's method, and impulses from full inertia tensors
and a linear solve. A plane is the plane z = 0 of space.
"""
