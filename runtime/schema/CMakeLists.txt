find_program(PRECAST_FLATC flatc REQUIRED)
find_path(PRECAST_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED
  PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)

set(schemas program cpu qnn)

set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/include)
set(headers)
foreach(schema IN LISTS schemas)
  set(header ${generated_root}/runtime/schema/${schema}_generated.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${PRECAST_FLATC} --cpp --scoped-enums
            -o ${generated_root}/runtime/schema
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}.fbs
    DEPENDS ${schema}.fbs
    COMMENT "Generating ${schema}_generated.h"
    VERBATIM)
  list(APPEND headers ${header})
endforeach()
add_custom_target(PrecastSchemaHeaders DEPENDS ${headers})

# The headers suit any machine, but those beside them may be the build machine's.
set(flatbuffers_root ${PRECAST_FLATBUFFERS_INCLUDE_DIR})
if(CMAKE_CROSSCOMPILING)
  file(COPY ${flatbuffers_root}/flatbuffers DESTINATION ${generated_root})
  set(flatbuffers_root)
endif()

add_library(PrecastSchema INTERFACE)
add_dependencies(PrecastSchema PrecastSchemaHeaders)
target_include_directories(PrecastSchema INTERFACE ${PRECAST_INCLUDE_ROOT})
target_include_directories(PrecastSchema SYSTEM INTERFACE
  ${generated_root} ${flatbuffers_root})
