# Installs the compiler with the shared libraries that it loads, and defines the archives.

include(GNUInstallDirs)
# LLVM looks for its own dependencies in $ORIGIN/../lib alone, so that must be this folder.
set(bundle ${CMAKE_INSTALL_LIBDIR}/precast/lib)
file(RELATIVE_PATH from_binaries ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/precast/lib)
set(tools precast precast-run precast-generate)
set_target_properties(${tools} PROPERTIES INSTALL_RPATH "$ORIGIN/${from_binaries}")
foreach(tool IN LISTS tools)
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies.
  target_link_options(${tool} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
endforeach()

install(TARGETS precast COMPONENT Tools)
install(PROGRAMS tools/export-causal-lm TYPE BIN RENAME precast-export-causal-lm COMPONENT Tools)
install(FILES LICENSE NOTICES.md TYPE DOC COMPONENT Tools)

option(PRECAST_BUNDLE_LIBRARIES "Install LLVM, MLIR and the like with the compiler" ON)
if(PRECAST_BUNDLE_LIBRARIES)
  install(CODE "
    set(executable \"$<TARGET_FILE:precast>\")
    set(bundle \"\${CMAKE_INSTALL_PREFIX}/${bundle}\")
    set(notices \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}/third-party\")
    include(\"${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake\")"
    COMPONENT Tools)
endif()

set(CPACK_PACKAGE_NAME precast)
set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL Runtime Tools)
set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
include(CPack)
