# shellcheck shell=bash
# Installing and building, for the scripts that source this file. Nothing here reads standard input, writes to
# standard output or changes directory: those belong to the command that runs afterwards.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
build=${BOXEVAL_BUILD:-$root/build}
failure_advice=

log_message() {
    printf '%s\n' "$@" >&2
}

# Status 2, because a CI job reads status 1 as a failed gate.
fail() {
    log_message "$@" ${failure_advice:+"$failure_advice"}
    exit 2
}

# Runs a command and shows its output only if it fails.
run_quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || fail "$output" "Failed: $*"
}

# list_packages PURPOSE...: their packages in tools/packages.txt, one a line.
list_packages() {
    awk -v purposes=" $* " 'index(purposes, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$root/tools/packages.txt"
}

# install_packages PURPOSE...
install_packages() {
    local required installed missing as_root=()
    required=$(list_packages "$@")
    if ! command -v apt-get >/dev/null; then
        failure_advice="Install your system's equivalents of these Debian packages: ${required//$'\n'/ }"
        return
    fi
    # shellcheck disable=SC2086 # one argument for each package
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' $required 2>/dev/null |
        sed -n 's/^installed //p') || true
    missing=$(grep -vxF -e "$installed" <<<"$required" | xargs) || true
    [[ $missing ]] || return 0

    log_message "Installing $missing"
    local failure_advice="Install the packages as root, then try again: apt-get install $missing"
    [[ $(id -u) == 0 ]] || as_root=(sudo)
    # One unreachable third-party source fails the update, though the packages may well install.
    (run_quietly "${as_root[@]}" apt-get update) || true
    # shellcheck disable=SC2086
    run_quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 $missing
}

# Ubuntu has Chromium only as a snap, which a container cannot install. Without a browser, its tests are skipped.
install_browser() {
    grep -qs ubuntu /etc/os-release || install_packages browser
}

# is_supported_compiler COMMAND: GCC 16 or clang 22, or later, as meson.build requires.
is_supported_compiler() {
    "$1" -E -x c - &>/dev/null <<<$'#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif'
}

# Prints the compiler's path. Fails if there is none.
find_compiler() {
    local candidate
    for candidate in cc gcc-16 "$root/.gcc/bin/gcc"; do
        is_supported_compiler "$candidate" && command -v "$candidate" && return
    done
    return 1
}

# Sets CC, unless the user did.
select_compiler() {
    [[ ${CC:-} ]] || CC=$(find_compiler) ||
        fail "boxeval needs GCC 16, and none was found. Install your system's gcc-16, or name one in CC." \
            "With conda, mamba or micromamba, this installs it from conda-forge inside the checkout:" \
            "    $root/tools/install-gcc"
    export CC
}

# The distributions' Meson is too old for C23.
run_meson() {
    min_python=3.10 install_requirements "$root/.venv-build" "$root/tools/requirements.txt"
    run_quietly "$root/.venv-build/bin/meson" "$@"
}

# configure DIRECTORY [MESON_OPTION...]: options set earlier stay as they are.
configure() {
    local directory=$1 toolchain wipe=()
    shift
    select_compiler
    toolchain="$CC $(cksum <"$root/tools/requirements.txt")"
    if [[ ! -f $directory/build.ninja || ! -f $directory/toolchain || $(<"$directory/toolchain") != "$toolchain" ]]; then
        log_message "Building in $directory"
        # Meson keeps a directory's compiler and language standard until it is wiped.
        [[ ! -f $directory/build.ninja ]] || wipe=(--wipe)
        run_meson setup "${wipe[@]}" "$@" "$directory" "$root"
        echo "$toolchain" >"$directory/toolchain"
    elif (($#)); then
        run_meson setup --reconfigure "$@" "$directory" "$root"
    fi
}

# compile [TARGET...]
compile() {
    run_quietly ninja -C "$build" "$@"
}

build_command() {
    configure "$build"
    compile tools/cli/boxeval
}

# create_environment DIRECTORY: a Python virtual environment, unless it is there. NumPy needs Python 3.11.
create_environment() {
    local python=${PYTHON:-python3} version=${min_python:-3.11}
    [[ -x $1/bin/python && -x $1/bin/pip ]] && return
    "$python" -c "import sys; sys.exit(sys.version_info < (${version/./, }))" </dev/null ||
        fail "This needs Python $version or later, and $python is older or missing." \
            "Install a newer one and name it in PYTHON. On Ubuntu 22.04:" \
            "    sudo apt-get install python3.11-venv" \
            "    PYTHON=python3.11 $0"
    run_quietly "$python" -m venv --clear "$1"
}

# install_requirements DIRECTORY FILE: does nothing while FILE is as it was at the last install.
install_requirements() {
    local stamp
    stamp=$1/installed-$(cksum <"$2" | cut -d ' ' -f 1)
    create_environment "$1"
    [[ -f $stamp ]] && return
    log_message "Installing ${2#"$root/"} into $1"
    run_quietly "$1/bin/python" -m pip install --upgrade --requirement "$2"
    touch "$stamp"
}
