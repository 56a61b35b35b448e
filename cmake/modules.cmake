# For code that takes longer to compile than it ever does to run.
if(ROTORGAS_SANITIZE)
  set(light_optimisation -O0)
else()
  set(light_optimisation -O1)
endif()

# Gives one of our own targets the project's warnings and its floating-point rules.
function(rotorgas_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A project that embeds this one may have no build type, and still wants a fast engine.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O3;-DNDEBUG>")
  # A trajectory must not depend on the CPU: no fused multiply-add, no width-dependent sums.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-fast-math -fno-math-errno
                                           -Wall -Wextra -Wpedantic -Wshadow
                                           -Wno-missing-field-initializers)
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_VECTORIZE
                                               ROTORGAS_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # Without this, <fmt/core.h> no longer has fmt::format.
    target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  endif()
  if(ROTORGAS_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(ROTORGAS_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${ROTORGAS_SANITIZE}
                                             -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${ROTORGAS_SANITIZE})
  endif()
endfunction()

# Makes the library rotorgas_<name> of every source in the current folder. USES names the modules
# that it may call, LINKS the outside libraries that only its own sources see. A COLD module has
# no hot loop, and compiles much faster lightly optimised.
function(rotorgas_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(rotorgas_${name} STATIC ${sources})
  rotorgas_options(rotorgas_${name})
  # Under the sanitizers, only the engine and placement run for longer than they compile.
  if(arg_COLD OR (ROTORGAS_SANITIZE AND
                  NOT name MATCHES "numerics|model|collision|spatial|engine|start"))
    target_compile_options(rotorgas_${name} PRIVATE ${light_optimisation})
  endif()
  set_target_properties(rotorgas_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(rotorgas_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(rotorgas_${name} PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  list(TRANSFORM arg_USES PREPEND rotorgas_)
  target_link_libraries(rotorgas_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_LINKS})
  target_link_libraries(rotorgas_library INTERFACE rotorgas_${name})
endfunction()

# For a module with Highway kernels. They keep vectors in structs, which scalable vectors forbid.
function(rotorgas_simd name)
  target_link_libraries(rotorgas_${name} PRIVATE hwy::hwy)
  get_target_property(sources rotorgas_${name} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
    if(includes_itself)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  target_compile_definitions(rotorgas_${name} PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
endfunction()
