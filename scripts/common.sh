# shellcheck shell=bash
# What the scripts in this folder share. Everything here prints to standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

# Prints the comment at the head of the calling script if its first argument asks for help.
offer_help() {
  case ${1:-} in -h | --help)
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
    exit 0
    ;;
  esac
}

# Runs apt-get as root.
apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@" >&2 </dev/null
}

# Installs the packages that the named lists in this folder hold and the machine lacks.
install_packages() {
  command -v apt-get >/dev/null || fail "these scripts need Debian 12 or 13. Elsewhere, install the" \
    "equivalents of scripts/packages.txt and run: cmake -S . -B build && cmake --build build"
  local list package installed missing=()
  # A package may stand in for another, as NodeSource's nodejs does for npm. Installing that one would remove it.
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | awk '{ print $1 }')
  for list in "$@"; do
    while read -r package _; do
      [[ -z $package || $package == \#* ]] && continue
      # Debian 12's default Boost is too old, so the lists name its newer one.
      grep -qx VERSION_CODENAME=bookworm /etc/os-release || package=${package/1.81/}
      grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done <"$root/scripts/$list"
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null ||
    fail "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  # One unreachable source fails the update although the others may have all that is needed.
  apt_get update || say "warning: apt-get update failed; trying the package lists at hand"
  apt_get install -y --no-install-recommends "${missing[@]}" ||
    fail "could not install the packages above; apt's message gives the cause"
}

# Puts Debian's prometheus and promtool in build/prometheus. Installing them would start a server, open to the network.
unpack_prometheus() {
  local folder=$build_dir/prometheus packages=(prometheus) package
  [[ ! -x $folder/usr/bin/promtool ]] || return 0
  apt-cache show prometheus >/dev/null 2>&1 || apt_get update
  # Debian 13 has the tool in a package of its own.
  [[ -z $(apt-cache madison promtool) ]] || packages+=(promtool)
  mkdir -p "$folder"
  (cd "$folder" && apt-get -q download "${packages[@]}" >&2) ||
    fail "could not download ${packages[*]}; run apt-get update and try again"
  for package in "$folder"/*.deb; do
    dpkg-deb --extract "$package" "$folder"
    rm "$package"
  done
}

# One job per core, as far as memory allows: a compiler or linter can take 1.5 GiB.
job_count() {
  if [[ -n ${CROSSCHECK_JOBS:-} ]]; then
    [[ $CROSSCHECK_JOBS =~ ^[1-9][0-9]*$ ]] ||
      fail "CROSSCHECK_JOBS must be a whole number above 0, not '$CROSSCHECK_JOBS'"
    echo "$CROSSCHECK_JOBS"
    return
  fi
  local cores memory_kib limit_bytes jobs
  cores=$(nproc)
  memory_kib=$(sed -n 's/^MemAvailable: *\([0-9]*\) kB/\1/p' /proc/meminfo)
  # In a container, /proc/meminfo describes the host.
  limit_bytes=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit_bytes =~ ^[0-9]+$ ]] && ((limit_bytes / 1024 < memory_kib)); then
    memory_kib=$((limit_bytes / 1024))
  fi
  jobs=$((memory_kib / (1536 * 1024)))
  echo $((jobs < 1 ? 1 : jobs < cores ? jobs : cores))
}

# Takes CMake options.
configure() { cmake -S "$root" -B "$build_dir" -G Ninja --log-level=WARNING "$@" >&2; }

build_targets() {
  local jobs
  jobs=$(job_count)
  cmake --build "$build_dir" --parallel "$jobs" --target "$@" >&2
}
