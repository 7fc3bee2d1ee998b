precast_add_runtime_library(PrecastNumpy
  Archive.cpp
  Array.cpp
  Matching.cpp
  NpyHeader.cpp
  NpyStream.cpp
  Reader.cpp
  ReplaceFile.cpp
  StoredArray.cpp
  Values.cpp
  Writer.cpp)
target_link_libraries(PrecastNumpy
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastKernels PrecastPlatform)

option(PRECAST_USE_LIBZIP "Read and write .npz files" ON)
target_compile_definitions(PrecastNumpy PRIVATE
  PRECAST_USE_LIBZIP=$<BOOL:${PRECAST_USE_LIBZIP}>)
if(PRECAST_USE_LIBZIP)
  # libzip's own CMake package insists on its command-line tools, which Debian
  # packages apart.
  find_path(PRECAST_LIBZIP_INCLUDE_DIR zip.h REQUIRED)
  find_library(PRECAST_LIBZIP_LIBRARY zip REQUIRED)
  target_include_directories(PrecastNumpy SYSTEM PRIVATE
    ${PRECAST_LIBZIP_INCLUDE_DIR})
  target_link_libraries(PrecastNumpy PRIVATE ${PRECAST_LIBZIP_LIBRARY})
endif()
