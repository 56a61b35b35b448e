# The programs behind the validation's reference values. They link nothing of the simulator.
file(GLOB sources CONFIGURE_DEPENDS values/*.cpp)
add_executable(reference_values ${sources})
rotorgas_options(reference_values)

add_test(NAME reference.values
         COMMAND ${ROTORGAS_PYTHON} -B -m pytest -q -p no:cacheprovider
                 ${CMAKE_CURRENT_SOURCE_DIR}/test_values.py)
set_tests_properties(reference.values PROPERTIES TIMEOUT 900 LABELS program
                     ENVIRONMENT REFERENCE_VALUES=$<TARGET_FILE:reference_values>)
