rotorgas_module(model)
