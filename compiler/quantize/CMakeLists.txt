precast_passes(Quantize)
precast_library(PrecastQuantize
  ApplyEncodings.cpp
  Calibrate.cpp
  Eligibility.cpp
  EncodingPlan.cpp
  Encodings.cpp
  Pipeline.cpp
  Ranges.cpp
  LINK PrecastExecute PrecastSamples)
