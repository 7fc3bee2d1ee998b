add_subdirectory(onnx/proto)

precast_library(PrecastImport
  Decompositions.cpp
  Dimensions.cpp
  Import.cpp
  MappedFile.cpp
  UnsupportedOps.cpp
  onnx/Converter.cpp
  onnx/GraphImporter.cpp
  onnx/ImportOnnx.cpp
  onnx/Node.cpp
  onnx/TensorLoader.cpp
  onnx/Types.cpp
  onnx/ops/Constants.cpp
  onnx/ops/Elementwise.cpp
  onnx/ops/Linear.cpp
  onnx/ops/Movement.cpp
  onnx/ops/Reductions.cpp
  onnx/ops/Reshapes.cpp
  onnx/ops/Spatial.cpp
  LINK PrecastGraphDialect PrecastOnnxProto)
