precast_add_runtime_library(PrecastQnnRuntime
  Arguments.cpp
  QnnBackend.cpp
  Socs.cpp
  TensorDescription.cpp
  Verifier.cpp
  htp/Contexts.cpp
  htp/Libraries.cpp
  htp/OnnxModels.cpp
  sim/Device.cpp
  sim/Graph.cpp
  sim/GraphTensor.cpp
  sim/HelperKernels.cpp
  sim/Lowering.cpp
  sim/NameIndex.cpp
  sim/Ops.cpp
  sim/Parameters.cpp
  sim/Plan.cpp
  sim/RegisteredMemory.cpp
  sim/Simulator.cpp
  sim/SimulatorDriver.cpp
  sim/ops/Elementwise.cpp
  sim/ops/Image.cpp
  sim/ops/Indexing.cpp
  sim/ops/Linear.cpp
  sim/ops/Movement.cpp
  sim/ops/Normalization.cpp
  sim/ops/Reduction.cpp)
target_link_libraries(PrecastQnnRuntime
  PUBLIC PrecastRuntimeCore
  PRIVATE PrecastKernels PrecastPlatform)

# The htp driver is built against ONNX Runtime's header, and links nothing of it.
option(PRECAST_USE_HTP "Build the htp driver, if ONNX Runtime's C header is found" ON)
set(absence)
if(NOT PRECAST_USE_HTP)
  set(absence "PRECAST_USE_HTP is off")
elseif(NOT CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  set(absence "it is for Linux and Android")
else()
  include(../../cmake/DevCache.cmake)
  # `tools/dev build` puts it there.
  find_path(PRECAST_ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h
    PATHS ${PRECAST_DEV_CACHE}/onnxruntime-header NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT EXISTS ${PRECAST_ONNXRUNTIME_INCLUDE_DIR}/onnxruntime_c_api.h)
    set(absence "PRECAST_ONNXRUNTIME_INCLUDE_DIR has no onnxruntime_c_api.h")
  endif()
endif()

if(absence)
  message(STATUS "Building without the htp driver: ${absence}")
  target_sources(PrecastQnnRuntime PRIVATE htp/Absent.cpp)
  return()
endif()
target_sources(PrecastQnnRuntime PRIVATE
  htp/ChildProcess.cpp
  htp/Complaints.cpp
  htp/ContextCompiler.cpp
  htp/HtpDriver.cpp
  htp/OnnxRuntime.cpp)
target_include_directories(PrecastQnnRuntime SYSTEM PRIVATE
  ${PRECAST_ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(PrecastQnnRuntime PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(PrecastQnnRuntime PROPERTIES PRECAST_HAS_HTP ON)
