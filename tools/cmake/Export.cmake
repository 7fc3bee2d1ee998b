# Lets another project use this build's libraries, by find_package(Precast) with
# Precast_DIR set to the build folder.

# Adds `target` and the project's own libraries that it links to `exported`.
function(precast_gather_libraries target)
  if(NOT TARGET ${target} OR target IN_LIST exported)
    return()
  endif()
  get_target_property(is_imported ${target} IMPORTED)
  if(is_imported)
    return()
  endif()
  list(APPEND exported ${target})
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  foreach(library IN LISTS libraries)
    precast_gather_libraries(${library})
  endforeach()
  set(exported ${exported} PARENT_SCOPE)
endfunction()

set(exported)
precast_gather_libraries(PrecastCommandLine)
export(TARGETS ${exported} FILE ${PROJECT_BINARY_DIR}/PrecastTargets.cmake)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/PrecastConfig.cmake CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(MLIR CONFIG HINTS "@MLIR_DIR@")
find_dependency(LLD CONFIG HINTS "@LLD_DIR@")
find_dependency(CLI11 HINTS "@CLI11_DIR@")
find_dependency(Eigen3 NO_MODULE HINTS "@Eigen3_DIR@")
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/PrecastTargets.cmake)
]] @ONLY)
