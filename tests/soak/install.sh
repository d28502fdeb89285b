#!/usr/bin/env bash
# The checks of scripts/soak that need a clean Debian: install [RELEASE], package and image.
# DEBIAN_MIRROR names another mirror. With CROSSCHECK_PACKAGE, that .deb stands in for a new build of one.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

((EUID == 0)) || fail "debootstrap needs root: run this with sudo"
install_packages packages-install.txt
this_release=$(sed -n 's/^VERSION_ID="\(.*\)"/\1/p' /etc/os-release)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
# For a network whose proxy has its own authority, which the clean system is given too.
authorities=NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt

# Takes a release's number and a new folder.
clean_debian() {
  local -A suites=([12]=bookworm [13]=trixie)
  [[ -v suites[$1] ]] || fail "the release must be 12 or 13"
  local base=$work/debian$1
  if [[ ! -d $base ]]; then
    say "Making a clean Debian $1"
    debootstrap --variant=minbase "${suites[$1]}" "$base" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >"$work/log" ||
      fail "debootstrap failed: $(tail -n 3 "$work/log")"
    rm "$base"/var/cache/apt/archives/*.deb
    printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$base/usr/sbin/policy-rc.d"
    [[ ! -d /usr/local/share/ca-certificates ]] || cp -rL /usr/local/share/ca-certificates "$base/usr/local/share"
  fi
  cp -a "$base" "$2"
}

# Takes a system's folder and a script. What the script mounts or starts ends with it.
inside() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork --kill-child bash -ec '
    mount -t proc proc "$1/proc"; mount --rbind /dev "$1/dev"; mount --rbind /sys "$1/sys"
    chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "${@:3}" \
      bash -euo pipefail -c "$2"' - "$1" "$2" "$authorities" ${CROSSCHECK_JOBS:+"CROSSCHECK_JOBS=$CROSSCHECK_JOBS"}
}

# For a shell that has only the package, in a folder that it may write in.
demo_and_reader() {
  get() {
    exec 3<>"/dev/tcp/${address%:*}/${address#*:}"
    printf 'GET %s HTTP/1.0\r\nHost: %s\r\n\r\n' "$1" "$address" >&3
    cat <&3 >answer
    grep -q '^HTTP/1\.. 200' answer
  }
  (($(id -u) != 0))
  crosscheck demo --keep-running >demo.log 2>&1 &
  until address=$(grep -m 1 -oP 'http://\K127\.0\.0\.1:\d+' demo.log) && grep -q 'Ctrl-C' demo.log; do
    kill -0 $! || { cat demo.log && false; }
    sleep 1
  done
  get /
  get "$(grep -m 1 -oP '/assets/[^"]+\.js' answer)"
  get /feed.atom
  grep -q '<entry>' answer
  kill $!
  wait $!
  tail -n 40 demo.log
}
demo_script="$(declare -f demo_and_reader); demo_and_reader"

# Takes a release's number and a .deb.
check_package() {
  local system=$work/package$1
  clean_debian "$1" "$system"
  cp "$2" "$system/crosscheck.deb"
  echo "$demo_script" >"$system/demo.sh"
  inside "$system" 'apt-get -qq update && apt-get -qq install --no-install-recommends /crosscheck.deb >/dev/null
    cd /var/lib/crosscheck && runuser -u crosscheck -- bash -euo pipefail /demo.sh'
  systemd-analyze verify --root="$system" --man=no --recursive-errors=no crosscheck.service
  systemd-analyze security --root="$system" --offline=yes --threshold=15 crosscheck.service | tail -n 1
  inside "$system" 'apt-get -qq purge crosscheck >/dev/null; test -f /var/lib/crosscheck/demo.log'
  echo "On a clean Debian $1, the package alone runs the demo and serves the reader."
}

check_install() {
  local system=$work/source$1
  clean_debian "$1" "$system"
  git clone --quiet --bare --no-local "$root" "$system/origin.git"
  inside "$system" "apt-get -qq update && apt-get -qq install --no-install-recommends git >/dev/null
    git clone --quiet file:///origin.git /crosscheck && cd /crosscheck
    $(awk '/^```/ { if (inside++) exit; next } inside' "$root/README.md")
    scripts/package /package"
  echo "On a clean Debian $1, the README's commands work."
  check_package "$1" "$system"/package/*.deb
}

in_buildah() { buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs "$@"; }

# Takes a name, and a folder to be that image's root.
import_image() {
  local container
  container=$(in_buildah from scratch)
  in_buildah add --quiet "$container" "$2" /
  in_buildah config --env PATH=/usr/sbin:/usr/bin --env "$authorities" "$container"
  in_buildah commit --quiet --rm "$container" "$1" >/dev/null
}

check_image() {
  local container stages=(--build-arg BASE=localhost/base)
  export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
  docker-compose -f "$root/docker/compose.yaml" config --quiet
  clean_debian 12 "$work/base"
  import_image base "$work/base"
  if [[ -n ${CROSSCHECK_PACKAGE:-} ]]; then
    install -D -t "$work/given/package" "$CROSSCHECK_PACKAGE"
    import_image given "$work/given"
    stages+=(--build-arg PACKAGE=localhost/given)
  fi
  in_buildah build --pull-never "${stages[@]}" -f "$root/docker/Dockerfile" -t crosscheck "$root" >&2
  container=$(in_buildah from --pull-never crosscheck)
  in_buildah copy --quiet "$container" "$root/docker/ceremony.sh" /ceremony.sh
  # shellcheck disable=SC2016
  in_buildah run "$container" bash -euo pipefail -c '
    (($(id -u) == 7600))
    bash /ceremony.sh
    crosscheck init --listen 127.0.0.1:17600 --grpc 127.0.0.1:17601 --http 127.0.0.1:17602 >/dev/null
    if crosscheck status; then false; fi
    crosscheck node &
    until crosscheck status; do kill -0 $! && sleep 1; done
    kill $! && wait $!'
  in_buildah images crosscheck
  echo "The image runs a node as an ordinary user, its health check tells up from down, and the Compose file is valid."
}

case $1 in
install) for release in ${2:-12 13}; do check_install "$release"; done ;;
package) check_package "$this_release" "${CROSSCHECK_PACKAGE:-$("$root/scripts/package")}" ;;
image) check_image ;;
esac
