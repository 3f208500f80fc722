# shellcheck shell=bash
# What quickstart and the CI scripts need to know of the machine.

# Installs those of the Debian packages that are missing.
install_missing() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This system is not Debian's kind. See that it has the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Whether the Kokkos installed under that prefix has the CUDA backend.
kokkos_has_cuda() { grep -Rqsx --include=KokkosCore_config.h '#define KOKKOS_ENABLE_CUDA' "$1"; }
