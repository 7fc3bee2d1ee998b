# shellcheck shell=bash
# Makes and activates the Python environments of tools/dev.

: "${root:?}" "${cache:?}"
requirements=$root/tools/scripts/requirements

# Without PyTorch: enough for the demo, the tests and the linters.
use_light_environment() {
  use_environment light common.txt light.txt qnn.txt
}

use_platforms_environment() {
  use_environment platforms common.txt light.txt tvm.txt
}

torch_requirements=(common.txt qnn.txt torch.txt transformers.txt torchao.txt torch-conda.txt)

use_torch_environment() {
  use_environment torch "${torch_requirements[@]}"
}

# The torch environment, with the peers that only the benchmark needs.
use_bench_environment() {
  use_torch_environment
  use_environment bench "${torch_requirements[@]}" openvino.txt llama.txt
}

# The torch environment, with a driver for the browser.
use_packages_environment() {
  use_torch_environment
  use_environment packages "${torch_requirements[@]}" browser.txt
}

# The folder is the one that tools/python/CMakeLists.txt looks in.
install_nanobind() {
  (use_environment nanobind nanobind.txt)
}

create_nanobind_environment() {
  create_virtual_environment "$1"
  install_from_pypi "$1" nanobind.txt
}

create_packages_environment() {
  "$cache/env/torch/bin/python" -m venv --system-site-packages "$1"
  install_from_pypi "$1" browser.txt
}

create_virtual_environment() {
  # Debian's own interpreter, as the pins may not suit another that comes first on the path.
  PATH=/usr/bin:$PATH python3 -m venv "$1"
}

create_light_environment() {
  create_virtual_environment "$1"
  install_from_pypi "$1" common.txt light.txt
  install_qualcomm "$1"
}

create_platforms_environment() {
  create_virtual_environment "$1"
  install_from_pypi "$1" common.txt light.txt tvm.txt
}

create_torch_environment() {
  command -v micromamba >/dev/null || fail "PyTorch is installed with micromamba, which is not on" \
    "your PATH. It is a single executable: follow" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" \
    "and run this again. The build, demo, test and lint commands do not need it."
  announce "Installing from conda-forge: $(list_requirements torch-conda.txt)"
  micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$1" \
    --override-channels --channel conda-forge --file "$requirements/torch-conda.txt" >&2
  install_from_pypi "$1" common.txt torch.txt transformers.txt
  install_qualcomm "$1"
  # Its dependencies could replace conda-forge's PyTorch.
  install_alone_from_pypi "$1" torchao.txt
}

create_bench_environment() {
  "$cache/env/torch/bin/python" -m venv --system-site-packages "$1"
  install_alone_from_pypi "$1" openvino.txt llama.txt
}

# Nothing else needs the wheel, which not every machine or package index has.
install_qualcomm() {
  install_from_pypi "$1" qnn.txt ||
    announce "Qualcomm's libraries could not be installed, so their tests will be skipped." \
      "To try again, delete $1"
}

# install_from_pypi PREFIX FILE...
install_from_pypi() {
  local files=("${@:2}")
  announce "Installing from PyPI: $(list_requirements "${files[@]}")"
  PIP_ROOT_USER_ACTION=ignore "$1/bin/python" -m pip install --quiet ${pip_flag:+"$pip_flag"} \
    "${files[@]/#/--requirement=$requirements/}" >&2
}

# Without dependencies. PIP_NO_DEPS would also reach the tools that build a source package.
install_alone_from_pypi() {
  pip_flag=--no-deps install_from_pypi "$@"
}

list_requirements() {
  (cd "$requirements" && grep --no-filename --invert-match '^#' "$@" | paste -s -d ' ')
}

# use_environment NAME FILE...: remakes the environment if the files' pins have changed.
use_environment() {
  local name=$1 prefix=$cache/env/$1 pins
  pins=$(list_requirements "${@:2}")
  mkdir -p "$cache/env"
  (
    flock 9
    if [[ ! -x $prefix/bin/python || $(cat "$prefix/.pins" 2>/dev/null) != "$pins" ]]; then
      announce "Making the $name Python environment in $prefix"
      rm -f "$prefix/.pins"
      rm -rf "$prefix"
      "create_${name}_environment" "$prefix"
      # Written last, so that an interrupted install is started over.
      echo "$pins" >"$prefix/.pins"
    fi
  ) 9>"$prefix.lock"

  python_prefix=$prefix
}

# Runs the chosen environment's Python. The environment stays off the path, where CMake would
# find its interpreter and libraries instead of the system's.
python() {
  PYTHONPATH=$root/tools PYTHONNOUSERSITE=1 ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1 \
    "$python_prefix/bin/python" "$@"
}
