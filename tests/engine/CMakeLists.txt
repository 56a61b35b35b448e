rotorgas_tests(engine rotorgas_engine hwy::hwy)
add_subdirectory(threads)
