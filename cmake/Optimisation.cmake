# How far each host source is optimised in a Release build. What users wait for or what is timed gets
# the build type's own -O3. The rest compiles in about half the time at a lower one.

# A level, then a pattern for a source's path. The first that matches holds.
set(TAMIS_OPTIMISATION_LEVELS
  # Timed, or a reference that runs on every entry.
  -O3 "^bench/harness/(reference|stage|timing/|records/structure)"
  -O3 "^bench/suites/.*(eigen|inputs|primitives/|solvers/cpu)"
  # This code waits on memory or on the plans.
  -O2 "^(formats|src/mpi)/"
  -O1 "^(src/dynamic|bindings/c|bench/suites/operations)/"
  # As nanobind would have it, since the module is nearly all templates that dispatch.
  -Os "^bindings/python/"
  # Tests that compute a reference, and the emulator.
  -O1 "^tests/(conformance|cpu|emulator|mpi|plan|vector)/"
  -Og "^tests/modules/(bytes|histogram|lzss|median)"
  -O1 "^src/cli/(histogram|median|mpi_solve|solve\\.|solve_problem)"
  -O0 "^(bench|examples|src/cli|tests)/")

# Covers every target that has been through tamis_own_target.
function(tamis_set_optimisation_levels)
  if(TAMIS_SANITIZE OR TAMIS_FUZZ) # Their own level is -O1, which none should pass.
    list(TRANSFORM TAMIS_OPTIMISATION_LEVELS REPLACE "^-O[23s]$" -O1)
  endif()
  get_property(targets GLOBAL PROPERTY TAMIS_OWN_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} SOURCE_DIR)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
      if(generated AND NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
        file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${source})
      else()
        file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
      endif()
      set(rules "${TAMIS_OPTIMISATION_LEVELS}")
      while(rules)
        list(POP_FRONT rules level pattern)
        if(path MATCHES "${pattern}")
          set_property(SOURCE ${source} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS
            $<$<CONFIG:Release>:${level}>)
          break()
        endif()
      endwhile()
    endforeach()
  endforeach()
endfunction()
