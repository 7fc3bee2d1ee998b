precast_passes(Place)
precast_library(PrecastPlace
  CostModel.cpp
  Estimator.cpp
  Island.cpp
  Offers.cpp
  PinNodes.cpp
  Place.cpp
  Runs.cpp
  Verdicts.cpp
  LINK PrecastBackend PrecastSupport)
