rotorgas_module(theory USES model LINKS Eigen3::Eigen)
