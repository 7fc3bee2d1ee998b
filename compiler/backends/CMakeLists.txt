precast_library(PrecastBackend Backend.cpp EncodingRules.cpp LINK PrecastProgramDialect)

add_subdirectory(cpu)
add_subdirectory(qnn)
