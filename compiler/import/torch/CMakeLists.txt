target_sources(PrecastImport PRIVATE
  Archive.cpp
  ImportTorch.cpp
  Node.cpp
  NodeImporter.cpp
  Schema.cpp
  Scope.cpp
  ops/Elementwise.cpp
  ops/Layers.cpp
  ops/Movement.cpp
  ops/Reductions.cpp)
