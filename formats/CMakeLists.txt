find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(tamis PRIVATE LibArchive::LibArchive ZLIB::ZLIB)

set(sources
  coo.cpp file_names.cpp output_file.cpp padded.cpp slicing.cpp statistics.cpp
  generators/generate.cpp generators/pattern.cpp generators/recipes.cpp generators/spec.cpp
  generators/applications/applications.cpp generators/applications/finite_elements.cpp
  generators/applications/mesh.cpp
  input/chunk_reader.cpp input/contents.cpp input/input_file.cpp input/unpack.cpp
  matrix_market/body.cpp matrix_market/header.cpp matrix_market/numbers.cpp matrix_market/write.cpp
  npz/file.cpp npz/npy.cpp
  read/matrix.cpp read/number_list.cpp read/vectors.cpp)
target_sources(tamis PRIVATE ${sources})

# A fused multiply-add would make generated values depend on the machine.
set_source_files_properties(${sources} TARGET_DIRECTORY tamis PROPERTIES
  COMPILE_OPTIONS -ffp-contract=off)
