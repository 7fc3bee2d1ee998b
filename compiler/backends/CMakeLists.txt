precast_library(PrecastBackend Backend.cpp LINK PrecastProgramDialect)

add_subdirectory(cpu)
add_subdirectory(qnn)
