# Gives one of the project's own targets its warnings, its private headers and the CUDA runtime.
function(tamis_own_target target)
  set_property(GLOBAL APPEND PROPERTY TAMIS_OWN_TARGETS ${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE
    TAMIS_HAS_CUDA=$<BOOL:${TAMIS_HAS_CUDA}> TAMIS_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow>
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra --extended-lambda --expt-relaxed-constexpr>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TAMIS_WERROR})
  # A static Tamis may end up in a user's shared library.
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|SHARED")
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON DEFINE_SYMBOL "")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  endif()
  if(TAMIS_HAS_CUDA)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()
endfunction()
