# Installs the shared libraries that `module` needs, except those that every Linux has.
file(GET_RUNTIME_DEPENDENCIES MODULES ${module} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld(-linux|64)" "^lib(c|dl|m|mvec|pthread|rt|gcc_s|stdc\\+\\+)\\.so")

# A wheel can't hold links, so each is stored once, under the name that the loader looks for.
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} library)
  file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/tamis/libs RENAME ${name})
endforeach()
