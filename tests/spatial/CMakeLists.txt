rotorgas_tests(spatial rotorgas_spatial hwy::hwy)
