# shellcheck shell=bash
# Installs ONNX Runtime's C header, which the htp driver is built against. No wheel has it.

: "${cache:?}"

# The folder is the one that runtime/backends/qnn/CMakeLists.txt looks in.
install_onnxruntime_header() {
  local package='onnxruntime-cpp=1.24.2=*cpu*' folder=$cache/onnxruntime-header
  mkdir -p "$cache"
  (
    flock 9
    [[ $(cat "$folder/.pins" 2>/dev/null) != "$package" ]] || exit 0
    if ! command -v micromamba >/dev/null; then
      announce "Building without the htp driver: its header is installed with micromamba," \
        "which is not on your PATH"
      exit 0
    fi
    announce "Installing from conda-forge: $package"
    rm -rf "$folder" "$folder.package"
    if ! micromamba create --quiet --yes --no-deps --root-prefix "$cache/mamba" \
      --prefix "$folder.package" --override-channels --channel conda-forge "$package" >&2; then
      announce "Building without the htp driver: its header could not be installed"
      exit 0
    fi
    mkdir "$folder"
    cp "$folder.package"/include/onnxruntime/core/session/onnxruntime_{c,ep_c}_api.h "$folder"
    rm -rf "$folder.package"
    echo "$package" >"$folder/.pins"
  ) 9>"$folder.lock"
}
