# shellcheck shell=bash
# Installs Debian packages for tools/dev.

# shellcheck disable=SC2034 # Read by tools/dev.
build_packages=(
  cmake ninja-build ccache clang-22 lld-22
  libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools liblld-22-dev libzstd-dev zlib1g-dev
  flatbuffers-compiler libflatbuffers-dev libprotozero-dev libxxhash-dev libzip-dev libcli11-dev
  libdlpack-dev libeigen3-dev libstb-dev node-dagre-layout libgtest-dev libgmock-dev
  python3-dev python3-venv
)
# shellcheck disable=SC2034
lint_packages=(git clang-format-22 clang-tidy-22 shellcheck)
# shellcheck disable=SC2034
cortex_m_packages=(gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib)

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    announce "This is not Debian, so assuming that you have the equivalents of: $*"
    return
  fi

  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  announce "Installing Debian packages: ${missing[*]}"
  mkdir -p "${cache:?}"
  (
    # apt does not wait for all of its own locks.
    flock 9
    # One unreachable third-party source fails the update, yet Debian's own lists may be fine.
    "${apt[@]}" update || announce "Some package lists could not be updated; trying anyway"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
  ) 9>"$cache/apt.lock"
}
