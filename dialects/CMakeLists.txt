add_subdirectory(graph)
add_subdirectory(program)
add_subdirectory(qnn)
