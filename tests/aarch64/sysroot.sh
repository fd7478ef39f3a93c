#!/usr/bin/env bash
# sysroot.sh FOLDER PACKAGE...: unpacks Debian's arm64 packages, and all that they need, into FOLDER.
# apt keeps its lists and downloads in FOLDER.apt, so the system's own packages are not touched.
set -euo pipefail
root=$(realpath -m "$1")
packages=("${@:2}")
[[ $(cat "$root/packages" 2>/dev/null) == "${packages[*]}" ]] && exit

echo "dev: unpacking Debian's arm64 libraries into $1" >&2
state=$root.apt
rm -rf "$root" "$state"
mkdir -p "$root" "$state"/{lists,archives}/partial
touch "$state/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state"
  -o Dir::State::status="$state/status" -o Dir::Cache="$state")
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}" >/dev/null
for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
rm -rf "$state"

# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$root$(readlink "$link")" "$link"
done
# FlatBuffers' CMake package names this program, which the build runs.
ln -sf /usr/bin/flatc "$root/usr/bin/flatc"
echo "${packages[*]}" >"$root/packages"
