rotorgas_tests(input rotorgas_input)
