precast_library(PrecastExport
  AimetGraph.cpp
  ExportAimet.cpp
  ExportQdq.cpp
  OnnxGraph.cpp
  Operators.cpp
  QdqGraph.cpp
  LINK PrecastImport PrecastSupport)
