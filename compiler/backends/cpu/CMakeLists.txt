precast_passes(Cpu)
precast_library(PrecastCpuBackend
  Backend.cpp
  ExportKernels.cpp
  Fuse.cpp
  GenerateKernels.cpp
  Link.cpp
  Linker.cpp
  MachineCode.cpp
  Target.cpp
  kernels/Copy.cpp
  kernels/Dense.cpp
  kernels/Depthwise.cpp
  kernels/Elementwise.cpp
  kernels/Epilogue.cpp
  kernels/Floats.cpp
  kernels/Generators.cpp
  kernels/Geometry.cpp
  kernels/Index.cpp
  kernels/KernelBuilder.cpp
  kernels/Pooling.cpp
  kernels/RegisterTile.cpp
  kernels/Staging.cpp
  kernels/Transcendentals.cpp
  LINK PrecastBackend PrecastSupport PrecastPlatform PrecastSchema lldELF
       lldCommon)
target_include_directories(PrecastCpuBackend SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})
