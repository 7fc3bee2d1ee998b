add_subdirectory(support)
add_subdirectory(backends)

# The stages, in order.
add_subdirectory(import)
add_subdirectory(simplify)
add_subdirectory(place)
add_subdirectory(quantize)
add_subdirectory(ports)
add_subdirectory(partition)
add_subdirectory(lower)
add_subdirectory(plan)
add_subdirectory(emit)

add_subdirectory(compare)
add_subdirectory(execute)
add_subdirectory(inspect)
add_subdirectory(pipeline)
add_subdirectory(samples)
