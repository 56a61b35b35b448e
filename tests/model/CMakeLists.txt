rotorgas_tests(model rotorgas_model)
