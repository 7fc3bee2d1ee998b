cmake_minimum_required(VERSION 3.20)
project(Classifier LANGUAGES CXX)

find_package(Precast REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

set(MODEL_DIR "" CACHE PATH "What export.py wrote")

# The program takes bytes, and normalizes them itself.
precast_add_model(resnet18 OBJECT MODEL ${MODEL_DIR}/resnet18.pt2
  OPTIONS --encodings ${MODEL_DIR}/resnet18.json --frame-input rgb
    --frame-mean 123.675,116.28,103.53 --frame-scale 0.017125,0.017507,0.017429)

add_executable(classify Main.cpp)
target_link_libraries(classify PRIVATE resnet18 Precast::Runtime PkgConfig::stb)
