# The package is put together in python/tamis of the build tree, from where it can be imported.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
set(package ${PROJECT_BINARY_DIR}/python/tamis)

nanobind_add_module(tamis_python NB_SUPPRESS_WARNINGS
  core/matrices.cpp core/module.cpp core/modules.cpp core/solvers.cpp)
set_target_properties(tamis_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(tamis_python PRIVATE tamis::tamis fmt::fmt OpenMP::OpenMP_CXX)
# PyTorch and CuPy bring CUDA runtimes of their own, which must not meet this one.
target_link_options(tamis_python PRIVATE LINKER:--exclude-libs,ALL)
tamis_own_target(tamis_python)

nanobind_add_stub(tamis_python_stub MODULE _core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${package} DEPENDS tamis_python)

file(GLOB sources CONFIGURE_DEPENDS tamis/*.py tamis/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

# What a wheel holds beside the .py files, which pyproject.toml names. `cmake --install` leaves it out.
set(for_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS tamis_python LIBRARY DESTINATION tamis ${for_wheel})
install(FILES ${package}/_core.pyi DESTINATION tamis ${for_wheel})
install(CODE "set(module \"$<TARGET_FILE:tamis_python>\")" ${for_wheel})
install(SCRIPT carry_libraries.cmake ${for_wheel})
# Unlike DT_RUNPATH, a DT_RPATH also serves the libraries that those libraries need.
set_target_properties(tamis_python PROPERTIES INSTALL_RPATH $ORIGIN/libs)
target_link_options(tamis_python PRIVATE LINKER:--disable-new-dtags)
