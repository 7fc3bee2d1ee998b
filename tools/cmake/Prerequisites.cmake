# Names all that the compiler's build lacks at once, since pip shows little else.

# Before project(). The compiler is tested with this Clang.
macro(precast_prefer_clang)
  if(NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" STREQUAL "" AND NOT CMAKE_TOOLCHAIN_FILE)
    find_program(PRECAST_CLANG clang-22)
    find_program(PRECAST_CLANGXX clang++-22)
    if(PRECAST_CLANG AND PRECAST_CLANGXX)
      set(CMAKE_C_COMPILER ${PRECAST_CLANG})
      set(CMAKE_CXX_COMPILER ${PRECAST_CLANGXX})
    endif()
  endif()
endmacro()

# precast_need(PACKAGE FILE [FOLDER...]): adds a Debian package to `missing` unless
# its file is found.
function(precast_need package file)
  find_file(found ${file} HINTS ${ARGN} NO_CACHE)
  if(NOT found)
    set(missing ${missing} ${package} PARENT_SCOPE)
  endif()
endfunction()

function(precast_check_prerequisites)
  set(PRECAST_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM, MLIR and lld 22 are installed")
  set(roots ${PRECAST_LLVM_ROOT} ${CMAKE_PREFIX_PATH})
  if(MLIR_DIR)
    list(PREPEND roots ${MLIR_DIR}/../../..)
  endif()
  set(missing)
  precast_need("llvm-22-dev llvm-22-tools" lib/cmake/llvm/LLVMConfig.cmake ${roots})
  precast_need(libmlir-22-dev lib/cmake/mlir/MLIRConfig.cmake ${roots})
  precast_need(mlir-22-tools bin/mlir-tblgen ${roots})
  precast_need("liblld-22-dev lld-22" lib/cmake/lld/LLDConfig.cmake ${roots})
  precast_need(libzstd-dev zstd.h)
  precast_need(zlib1g-dev zlib.h)
  precast_need("libflatbuffers-dev flatbuffers-compiler" flatbuffers/flatbuffers.h)
  precast_need(libprotozero-dev protozero/pbf_reader.hpp)
  precast_need(libxxhash-dev xxhash.h)
  precast_need(libzip-dev zip.h)
  precast_need(libcli11-dev CLI/CLI.hpp)
  precast_need(libdlpack-dev dlpack/dlpack.h)
  precast_need(libeigen3-dev eigen3/Eigen/Core)
  precast_need(libstb-dev stb/stb_image.h)
  if(NOT PRECAST_DAGRE)
    precast_need(node-dagre-layout dagre.min.js /usr/share/nodejs/dagre/dist)
  endif()
  if(missing)
    list(JOIN missing " " missing)
    message(FATAL_ERROR "Precast is built on MLIR 22 and a few libraries, and some are missing. "
      "On Debian 12, install them with:\n"
      "  sudo apt-get install clang-22 ${missing}\n"
      "Elsewhere, install their equivalents, and set PRECAST_LLVM_ROOT or CMAKE_PREFIX_PATH; "
      "for pip, in CMAKE_ARGS. The runtime alone needs no MLIR: see docs/runtime.md.")
  endif()
endfunction()
