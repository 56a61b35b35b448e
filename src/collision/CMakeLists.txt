rotorgas_module(collision USES model)
rotorgas_simd(collision)
target_link_libraries(rotorgas_collision PUBLIC Eigen3::Eigen)
