# All that it takes to build rotorgas without root. scripts/setup reads this list too.
name: rotorgas
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - binutils
  - cmake>=3.25
  - ninja
  - cli11
  - eigen>=3.4
  - fmt>=9
  - hdf5>=1.10
  - libdeflate
  - libhwy
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - utfcpp
  - python>=3.11
  - numpy
  - pybind11
  - pip
  - scikit-build-core
