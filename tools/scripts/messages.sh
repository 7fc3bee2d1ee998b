# shellcheck shell=bash
# What tools/dev says to its user. All of it goes to standard error, apart from any results.

announce() {
  echo "==> $*" >&2
}

fail() {
  echo "error: $*" >&2
  exit 1
}

usage_error() {
  echo "error: $*" >&2
  usage >&2
  exit 2
}

expect_no_arguments() {
  (($# == 1)) || usage_error "$1 takes no arguments, found $2"
}
