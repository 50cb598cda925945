# shellcheck shell=sh
# Installing and building, for contrib/quickstart, tests/run and tests/lint.
# Source it at the top of the tree.  Apart from system packages, it writes only inside the tree.

venv=${UNSEEN_VENV:-$PWD/build/venv}
cores=$(getconf _NPROCESSORS_ONLN)

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo here; run this as root, then try again: $*"
    fi
}

# need_packages NAME...: installs those that are missing.  Without apt, it only names them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. If a step fails, install your system's packages for: $*"
        return
    fi
    missing=
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    say "Installing$missing"
    # With flock, a script that installs beside another waits for it.
    as_root flock /var/lib/apt apt-get -qq update || say "Could not refresh every package list; trying those at hand"
    # shellcheck disable=SC2086 # one word for each package
    as_root env DEBIAN_FRONTEND=noninteractive \
        flock /var/lib/apt apt-get -qq -y --no-install-recommends install $missing >/dev/null
}

# need_build_packages [NAME...]: what it takes to build and to run the reference node, and more.
need_build_packages() {
    need_packages build-essential autoconf automake pkg-config libdb5.3-dev libsodium-dev \
        libssl-dev libcurl4-openssl-dev libgmp-dev libjansson-dev libutf8proc-dev \
        libgmime-3.0-dev libmd4c-dev libmd4c-html0-dev \
        libvips-tools libimage-exiftool-perl libarchive-zip-perl \
        unicode-data check python3-venv ca-certificates "$@"
}

# need_python REQUIREMENTS: pip asks the network only for what the environment lacks.
need_python() {
    if [ ! -x "$venv/bin/pip" ]; then
        "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            die "the reference node needs Python 3.11 or later; name one in PYTHON"
        say "Installing Python packages into $venv"
        "${PYTHON:-python3}" -m venv "$venv"
    fi
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
}

# configure_in FOLDER [OPTION...]: with no options, a folder keeps the ones it has.
configure_in() (
    [ -x configure ] || autoreconf --install 2>&1 | sed '/: installing /d' >&2
    top=$PWD
    mkdir -p "$1"
    cd "$1" || exit
    shift
    if [ ! -f Makefile ] || [ $# -gt 0 ]; then
        "$top/configure" --quiet "$@"
    fi
)

# make_in FOLDER [TARGET...]: with V=1, Automake echoes no short lines of its own.
make_in() {
    make --silent --no-print-directory V=1 --jobs="$cores" -C "$@"
}
