# shellcheck shell=sh disable=SC2154 # work is setup.sh's
# The packages and the container of tests/system/run.

release=a9d7715

# Leaves $work/new.deb, of this tree, and $work/old.deb, of the release.  The unit tests are left to
# tests/run.
build_packages() {
    export DEB_BUILD_OPTIONS="nocheck ${DEB_BUILD_OPTIONS-}"
    if [ ! -f "$work/old.deb" ]; then
        need_packages git
        rm -rf "$work/release"
        mkdir -p "$work/release"
        git archive $release | tar -x -C "$work/release"
        package=$("$work/release/contrib/debian/build")
        cp "$package" "$work/old.deb"
        rm -rf "$work/release"
    fi
    package=$(contrib/debian/build)
    cp "$package" "$work/new.deb"
}

# Leaves a minimal system in $work/debian, whose apt has fetched all that the packages ask for.
need_container() {
    need_packages debootstrap systemd-container lintian
    if [ ! -d "$work/debian" ]; then
        say "Installing a minimal system into $work/debian; the log is $work/debootstrap.log"
        rm -rf "$work/debian.new"
        debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus,sudo \
            "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$work/debian.new" \
            >"$work/debootstrap.log"
        mv "$work/debian.new" "$work/debian"
    fi
    container_apt update
    for package in old new; do
        container_apt --download-only --install-recommends install "$work/$package.deb"
    done
}

container_apt() {
    apt-get -qq -y -o APT::Sandbox::User=root -o Dir="$work/debian" \
        -o Dir::State::status="$work/debian/var/lib/dpkg/status" \
        -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "$@"
}
