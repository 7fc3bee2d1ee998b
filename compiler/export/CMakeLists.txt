precast_library(PrecastExport
  ExportAimet.cpp
  OnnxGraph.cpp
  Operators.cpp
  LINK PrecastEmit PrecastImport)
