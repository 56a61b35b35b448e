rotorgas_tests(engine rotorgas_engine hwy::hwy)
