rotorgas_module(arrays COLD)
