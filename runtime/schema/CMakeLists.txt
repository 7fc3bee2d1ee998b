find_program(PRECAST_FLATC flatc REQUIRED)
precast_find_headers(PrecastFlatBuffers flatbuffers/flatbuffers.h)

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

add_library(PrecastSchema INTERFACE)
add_dependencies(PrecastSchema PrecastSchemaHeaders)
target_include_directories(PrecastSchema INTERFACE $<BUILD_INTERFACE:${PRECAST_INCLUDE_ROOT}>)
target_include_directories(PrecastSchema SYSTEM INTERFACE $<BUILD_INTERFACE:${generated_root}>)
target_link_libraries(PrecastSchema INTERFACE PrecastFlatBuffers)
