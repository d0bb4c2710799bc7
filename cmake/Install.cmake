# `cmake --install`, the package that `find_package(tamis)` reads, and CPack.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tamis)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# Each component has a file of its own, so that a project finds only what its components need.
foreach(component tamis c cusparse bench eigen mpi)
  string(REPLACE tamis_tamis tamis target tamis_${component})
  if(NOT TARGET ${target})
    continue()
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  if(NOT component STREQUAL eigen)
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
      INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS ${target} EXPORT ${component}-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${component}-targets NAMESPACE tamis:: DESTINATION ${package_dir})
endforeach()

foreach(command tamis_cli tamis_mpi_cli)
  if(TARGET ${command})
    set_target_properties(${command} PROPERTIES
      INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${command})
  endif()
endforeach()

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(bindings/c/tamis.pc.in tamis.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tamis.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY include/tamis TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

get_target_property(TAMIS_LIBRARY_TYPE tamis TYPE)
configure_package_config_file(cmake/tamis-config.cmake.in tamis-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(tamis-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tamis-config.cmake ${PROJECT_BINARY_DIR}/tamis-config-version.cmake
  cmake/CudaCxx20.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Tamis project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  # Their runtime libraries come with them. CUDA's come from NVIDIA, by whatever route it was got.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgomp1, libfmt-dev, zlib1g-dev, libarchive-dev, libpng-dev")
  if(TAMIS_MPI)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenmpi-dev")
  endif()
  include(CPack)
endif()
