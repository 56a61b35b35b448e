rotorgas_module(model USES numerics)
