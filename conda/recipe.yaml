# The conda package: the program, the Python package, the C++ library and the manual.
# Reading the version from CMakeLists.txt takes rattler-build's --experimental.
context:
  version: ${{ load_from_file("../CMakeLists.txt") | split("project(rotorgas VERSION ") | last | split(" ") | first }}

package:
  name: rotorgas
  version: ${{ version }}

source:
  path: ..

build:
  script:
    - cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib -DPython_EXECUTABLE=$PYTHON
      -DROTORGAS_PYTHON_PACKAGE=ON -DROTORGAS_TESTS=OFF -DROTORGAS_BENCHMARKS=OFF
    - cmake --build build-conda --parallel $CPU_COUNT
    - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
  host:
    - cli11
    - eigen >=3.4
    - fmt >=9
    - hdf5 >=1.10.7,!=1.12.0
    - libdeflate
    - libhwy
    - nlohmann_json
    - tbb-devel
    - tomlplusplus
    - utfcpp
    - python
    - pybind11 >=2.10
  run:
    - python
    - numpy >=1.24

tests:
  - script:
      - rotorgas check $PREFIX/share/rotorgas/configs/mixture.toml
      - python -c "import rotorgas; rotorgas.Simulation('$PREFIX/share/rotorgas/configs/mixture.toml').advance_to(1)"

about:
  summary: Exact, parallel simulation of a gas of rigid rotors and spheres
