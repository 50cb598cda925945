# shellcheck shell=sh disable=SC2154 # work is setup.sh's
# The cross builds of tests/system/run.

sysroot=$work/sysroot

# This apt has lists and a status of its own, so the host's packages stay as they are.
foreign_apt() {
    apt-get -qq -y --no-install-recommends -o APT::Sandbox::User=root \
        -o APT::Architecture=armhf -o APT::Architectures=armhf \
        -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" \
        -o Dir::Cache="$work/apt" "$@"
}

# Unpacks the armhf versions of the libraries that the package is built with.
need_sysroot() {
    libraries="check libatomic1 $(grep -o 'lib[a-z0-9.-]*-dev' contrib/debian/control | xargs)"
    [ "$(cat "$sysroot/libraries" 2>/dev/null)" != "$libraries" ] || return 0
    say "Unpacking libraries for armhf into $sysroot"
    rm -rf "$sysroot" "$work/apt"
    mkdir -p "$sysroot" "$work/apt/lists/partial" "$work/apt/archives/partial"
    : >"$work/apt/status"
    foreign_apt update || say "Could not fetch every package list; trying those at hand"
    # shellcheck disable=SC2086 # one word for each package
    foreign_apt --download-only install $libraries
    for package in "$work"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$sysroot"
    done
    # Such links would lead to the host's folders.
    find "$sysroot" -type l -lname '/*' | while read -r link; do
        ln -sfn "$sysroot$(readlink "$link")" "$link"
    done
    rm -rf "$work/apt"
    echo "$libraries" >"$sysroot/libraries"
}

# cross_build NAME CFLAGS [TARGET...]
cross_build() (
    folder=$work/$1 flags=$2
    shift 2
    export PKG_CONFIG=pkg-config PKG_CONFIG_SYSROOT_DIR="$sysroot"
    export PKG_CONFIG_LIBDIR="$sysroot/usr/lib/arm-linux-gnueabihf/pkgconfig:$sysroot/usr/share/pkgconfig"
    # The compiler has headers of another C library, which it would search first.
    [ -f "$folder/Makefile" ] || configure_in "$folder" --host=arm-linux-gnueabihf --enable-werror \
        CC="arm-linux-gnueabihf-gcc --sysroot=$sysroot" CFLAGS="$flags" \
        CPPFLAGS="-isystem $sysroot/usr/include/arm-linux-gnueabihf -isystem $sysroot/usr/include"
    build "$folder" "$@"
)

# $work/qemu then looks like a build folder, whose programs run under qemu.
build_for_arm() {
    need_packages qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
    need_sysroot
    say "Building for armhf"
    cross_build armhf -O2 all-am tests/unit/unit
    say "Building for ARMv6, as in 32-bit Raspberry Pi OS"
    cross_build armv6 '-O0 -marm -march=armv6 -mfpu=vfp'
    mkdir -p "$work/qemu/tests/harness" "$work/qemu/tests/unit"
    for name in unseen-ctl unseen-pull unseen-push unseen-serve tests/harness/mint tests/unit/unit; do
        printf '#!/bin/sh\nexec qemu-arm -L "%s" "%s" "$@"\n' "$sysroot" "$work/armhf/$name" \
            >"$work/qemu/$name"
        chmod +x "$work/qemu/$name"
    done
}
