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
  - hdf5>=1.10.7,!=1.12.0
  - libdeflate
  - libhwy
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - utfcpp
  - python>=3.11
  - numpy>=1.24
  - pybind11>=2.10
  - pip
  - scikit-build-core
