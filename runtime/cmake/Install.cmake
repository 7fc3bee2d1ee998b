# The names that applications link by, and the component Runtime.

# precast_publish(TARGET NAME): TARGET is Precast::NAME, installed or not.
macro(precast_publish target name)
  if(TARGET ${target})
    add_library(Precast::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    list(APPEND published ${target})
  endif()
endmacro()

set(published)
precast_publish(PrecastModule Runtime)
precast_publish(PrecastRuntimeCore Core)
precast_publish(PrecastKernels Kernels)
precast_publish(PrecastPlatform Platform)
precast_publish(PrecastCpuRuntime Cpu)
precast_publish(PrecastQnnRuntime Qnn)
precast_publish(PrecastC C)
precast_publish(PrecastShared Shared)
precast_publish(PrecastTensors Tensors)
foreach(headers Schema FlatBuffers CHeaders DLPack)
  precast_publish(Precast${headers} ${headers})
endforeach()

# An application that builds the runtime as a part of itself does not install it.
if(NOT CMAKE_PROJECT_NAME MATCHES "^Precast(Runtime)?$")
  return()
endif()

# The headers include each other as "runtime/...", so they get a root of their own.
set(include_root ${CMAKE_INSTALL_INCLUDEDIR}/precast)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Precast)
install(TARGETS ${published} EXPORT Precast
  ARCHIVE COMPONENT Runtime LIBRARY COMPONENT Runtime
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${include_root})
install(EXPORT Precast NAMESPACE Precast:: FILE PrecastTargets.cmake DESTINATION ${package}
  COMPONENT Runtime)
install(DIRECTORY backends core extensions kernels platform schema
    ${CMAKE_CURRENT_BINARY_DIR}/schema/include/runtime/schema
  DESTINATION ${include_root}/runtime COMPONENT Runtime
  FILES_MATCHING PATTERN *.h PATTERN numpy EXCLUDE)
# Generated headers suit only the FlatBuffers that made them.
install(DIRECTORY ${PrecastFlatBuffers_DIR}/flatbuffers DESTINATION ${include_root}
  COMPONENT Runtime)
if(TARGET PrecastCHeaders)
  install(DIRECTORY bindings/c/include/precast TYPE INCLUDE COMPONENT Runtime)
  install(DIRECTORY ${PrecastDLPack_DIR}/dlpack DESTINATION ${include_root} COMPONENT Runtime)
endif()
install(FILES ../LICENSE ../NOTICES.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/precast-runtime
  COMPONENT Runtime)

include(CMakePackageConfigHelpers)
set(made ${CMAKE_CURRENT_BINARY_DIR}/package)
configure_package_config_file(cmake/PrecastConfig.cmake.in ${made}/PrecastConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(${made}/PrecastConfigVersion.cmake VERSION ${PRECAST_VERSION}
  COMPATIBILITY AnyNewerVersion)
install(FILES ${made}/PrecastConfig.cmake ${made}/PrecastConfigVersion.cmake
  cmake/PrecastAddModel.cmake DESTINATION ${package} COMPONENT Runtime)

# precast_pkg_config(NAME DESCRIPTION LIBRARIES): the file works wherever it is unpacked.
function(precast_pkg_config name description libraries)
  file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/precast.pc.in ${made}/${name}.pc @ONLY)
  install(FILES ${made}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT Runtime)
endfunction()

if(TARGET PrecastShared)
  precast_pkg_config(precast "Precast's runtime, through its C API" -lprecast)
endif()
if(PRECAST_HAS_OS)
  set(parts Module CpuRuntime QnnRuntime Kernels Platform RuntimeCore)
  list(TRANSFORM parts PREPEND -lPrecast)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader)
  list(JOIN parts " " parts)
  precast_pkg_config(precast-cxx "Precast's runtime, for C++17" "${parts} -pthread ${loader}")
endif()
