# shellcheck shell=sh disable=SC2154 # cores is contrib/setup.sh's
# The musl part of tests/system/run.

# Debian has musl, but none of our libraries built for it.  So the sources are checked against musl's
# headers, which finds a call or a constant that only glibc has.  Nothing is linked or run.
compile_with_musl() {
    # shellcheck disable=SC2046 # one word for each flag
    find src -name '*.c' | xargs -P "$cores" -n 16 musl-gcc -fsyntax-only -std=c11 \
        -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
        -D_GNU_SOURCE -DOPENSSL_API_COMPAT=0x10101000L -DSYSCONFDIR='"/etc"' \
        -DPACKAGE_STRING='"unseen"' -DPACKAGE_VERSION='"0"' \
        -Isrc -Ibuild/dev/src $(pkg-config --cflags-only-I gmime-3.0) \
        -idirafter /usr/include -idirafter "/usr/include/$(gcc -print-multiarch)"
}
