rotorgas_module(arrays)
