rotorgas_module(numerics)
