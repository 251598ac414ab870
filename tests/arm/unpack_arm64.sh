#!/usr/bin/env bash
# Usage: unpack_arm64.sh FOLDER PYTHON
# Fills FOLDER with qemu, Debian's arm64 Python, and the aarch64 wheels of the versions that PYTHON
# has. It uses the machine's apt and pip sources, needs no root, and installs nothing elsewhere.
set -euo pipefail
folder=$(realpath "$1")
python=$2
checkout=$(realpath "$(dirname "$0")/../..")

# unpack ARCHITECTURE TARGET PACKAGE...: with an empty status file, apt fetches every dependency.
unpack() {
    local state=$folder/apt-$1 target=$2
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    shift 2
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "$@"
    for package in "$state"/archives/*.deb; do dpkg -x "$package" "$target"; done
    rm -r "$state"
}

unpack "$(dpkg --print-architecture)" "$folder/qemu" qemu-user-static
unpack arm64 "$folder/root" python3 libstdc++6
# Where /usr is merged, a package of its own makes this link.
[ -e "$folder/root/lib" ] || ln -s usr/lib "$folder/root/lib"

# onnxruntime crashes on import if it finds the host's. Part 0xd08 is the Cortex-A72.
mkdir -p "$folder/root/proc"
for ((core = 0; core < $(nproc --all); core++)); do
    printf '%s\t: %s\n' processor "$core" Features 'fp asimd evtstrm crc32 cpuid' \
        'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd08 \
        'CPU revision' 3
    echo
done >"$folder/root/proc/cpuinfo"

version=$(readlink "$folder/root/usr/bin/python3")
platforms=(--platform manylinux2014_aarch64)
for minor in {17..36}; do platforms+=(--platform "manylinux_2_${minor}_aarch64"); done
"$python" -m pip list --format=freeze --exclude inkwatch >"$folder/versions.txt"
"$python" -m pip install --quiet --no-compile --target "$folder/wheels" --only-binary=:all: \
    --python-version "${version#python}" "${platforms[@]}" --constraint "$folder/versions.txt" \
    "$checkout"
