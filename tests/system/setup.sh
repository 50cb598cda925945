# shellcheck shell=sh
# What tests/system/run and the benchmark through Tor share.  Source it at the top of the tree,
# after contrib/setup.sh.

work=$PWD/build/system

need_root() {
    [ "$(id -u)" -eq 0 ] || die "network namespaces need root; run this with sudo"
}

# Installing Debian's package would start a Tor on the live network, so it is only unpacked.
need_tor() {
    need_packages iproute2 libevent-2.1-7 libcap2 libseccomp2 libsystemd0
    [ ! -d "$work/tor" ] || return 0
    say "Unpacking Tor into $work/tor"
    rm -rf "$work/tor.new"
    mkdir -p "$work/tor.new"
    flock /var/lib/apt apt-get -qq update ||
        say "Could not refresh every package list; trying those at hand"
    (cd "$work/tor.new" && apt-get -qq -o APT::Sandbox::User=root download tor) &&
        dpkg-deb --extract "$work"/tor.new/tor_*.deb "$work/tor.new" &&
        mv "$work/tor.new" "$work/tor"
}

# isolated COMMAND...: runs it where loopback is the only network.  No process outlives it.
isolated() {
    unshare --net --pid --fork --kill-child --mount-proc \
        sh -c 'ip link set lo up && "$@"; exit' isolated "$@"
}
