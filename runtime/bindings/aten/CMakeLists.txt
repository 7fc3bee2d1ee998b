# Torch's own CMake package also wants the development files of all that it was
# built with. The bridge needs only the headers and two libraries.
find_path(PRECAST_ATEN_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(PRECAST_TORCH_LIBRARY torch_cpu REQUIRED)
find_library(PRECAST_C10_LIBRARY c10 REQUIRED)

# Unlike the rest of the runtime, ATen needs exceptions and RTTI.
add_library(PrecastAten STATIC Bridge.cpp)
target_include_directories(PrecastAten SYSTEM PUBLIC ${PRECAST_ATEN_INCLUDE_DIR})
target_compile_options(PrecastAten PRIVATE -Wall -Wextra)
target_link_libraries(PrecastAten PUBLIC
  PrecastRuntimeCore ${PRECAST_TORCH_LIBRARY} ${PRECAST_C10_LIBRARY})
set_target_properties(PrecastAten PROPERTIES POSITION_INDEPENDENT_CODE ON)
