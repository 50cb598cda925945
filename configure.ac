AC_PREREQ([2.69])
AC_INIT([unseen], [0.2.0])
AC_CONFIG_SRCDIR([src/base/span.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_SED
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG

# UNSEEN_TRY_FLAGS(VARIABLE, CFLAGS or LDFLAGS, FLAGS): adds those that the toolchain takes.
AC_DEFUN([UNSEEN_TRY_FLAGS], [
for flag in $3; do
    saved_cflags=$CFLAGS saved_ldflags=$LDFLAGS
    CFLAGS="$CFLAGS -Werror"
    $2="$$2 $flag"
    AC_MSG_CHECKING([whether $CC takes $flag])
    AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
        [AC_MSG_RESULT([yes]); $1="$$1 $flag"], [AC_MSG_RESULT([no])])
    CFLAGS=$saved_cflags LDFLAGS=$saved_ldflags
done
AC_SUBST([$1])])

UNSEEN_TRY_FLAGS([WARNING_CFLAGS], [CFLAGS], [-Wall -Wextra -Wpedantic -Wshadow -Wconversion \
    -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wvla -Wundef])
UNSEEN_TRY_FLAGS([HARDENING_CFLAGS], [CFLAGS], [-fPIE -fstack-protector-strong \
    -fstack-clash-protection -fcf-protection])
UNSEEN_TRY_FLAGS([HARDENING_LDFLAGS], [LDFLAGS], [-pie -Wl,-z,relro -Wl,-z,now \
    -Wl,-z,noexecstack -Wl,--as-needed])
# musl gives a thread 128 KiB of stack unless the program asks for more.  This is what glibc gives.
UNSEEN_TRY_FLAGS([HARDENING_LDFLAGS], [LDFLAGS], [-Wl,-z,stack-size=8388608])
# Each program gets only those functions of the library that it can reach.
UNSEEN_TRY_FLAGS([SECTION_CFLAGS], [CFLAGS], [-ffunction-sections -fdata-sections])
UNSEEN_TRY_FLAGS([SECTION_LDFLAGS], [LDFLAGS], [-Wl,--gc-sections])
# Nothing unwinds our stack while it runs, and the tables for that are a seventh of unseen-push.
# Debuggers find theirs in the debugging information, but the sanitizers do not.
AS_CASE([$CFLAGS], [*-fsanitize=*], [],
    [UNSEEN_TRY_FLAGS([SECTION_CFLAGS], [CFLAGS], [-fno-asynchronous-unwind-tables])])

# Fortified calls need optimisation, and they hide accesses from the sanitizers.
AS_CASE([" $CPPFLAGS $CFLAGS "],
    [*-fsanitize=*|*_FORTIFY_SOURCE*|*" -O0 "*], [],
    [*" -O"*], [HARDENING_CFLAGS="$HARDENING_CFLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"])

AS_CASE([$CFLAGS], [*-fsanitize=*], [sanitized=yes], [sanitized=no])
AM_CONDITIONAL([SANITIZED], [test $sanitized = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

PKG_CHECK_MODULES([SODIUM], [libsodium >= 1.0.18])
PKG_CHECK_MODULES([CRYPTO], [libcrypto >= 1.1.1])
PKG_CHECK_MODULES([SSL], [libssl >= 1.1.1])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.68])
PKG_CHECK_MODULES([GMP], [gmp >= 6.2])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([UTF8PROC], [libutf8proc])
PKG_CHECK_MODULES([MD4C], [md4c >= 0.4.8 md4c-html])
PKG_CHECK_MODULES([GMIME], [gmime-3.0])
# GLib's headers do not pass our warnings.
GMIME_CFLAGS=`echo " $GMIME_CFLAGS" | $SED 's/ -I/ -isystem /g'`
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN(["make check" needs the Check library])])

# UNSEEN_TRY_DB(CFLAGS, LIBS): sets DB_CFLAGS and DB_LIBS to these if they are the first that work.
AC_DEFUN([UNSEEN_TRY_DB], [AS_IF([test -z "$DB_LIBS"], [
    saved_libs=$LIBS saved_cppflags=$CPPFLAGS
    CPPFLAGS="$1 $CPPFLAGS" LIBS="$2 $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <db.h>
#if DB_VERSION_MAJOR != 5 || DB_VERSION_MINOR != 3
#error the spool is in the formats of 5.3
#endif]], [[DB_ENV *env; return db_env_create(&env, 0);]])], [DB_CFLAGS="$1" DB_LIBS="$2"])
    LIBS=$saved_libs CPPFLAGS=$saved_cppflags])])

AC_MSG_CHECKING([for Berkeley DB 5.3])
DB_CFLAGS= DB_LIBS=
UNSEEN_TRY_DB([], [-ldb-5.3])
UNSEEN_TRY_DB([], [-ldb])
# Where another version is the default, as on Arch, the header is in a folder db5.3.
db_folder=`echo '#include <db5.3/db.h>' | $CC $CPPFLAGS -E - 2>/dev/null |
    $SED -n 's|^. 1 "\(.*/db5\.3\)/db\.h".*|\1|p' | $SED q`
AS_IF([test -n "$db_folder"], [UNSEEN_TRY_DB([-isystem $db_folder], [-ldb-5.3])])
AS_IF([test -z "$DB_LIBS"], [AC_MSG_ERROR([Berkeley DB 5.3 is needed (libdb5.3-dev, or db5.3)])])
AC_MSG_RESULT([$DB_CFLAGS $DB_LIBS])
AC_SUBST([DB_CFLAGS])
AC_SUBST([DB_LIBS])

# ARMv6 has no instructions for 64-bit atomics, so the compiler calls this library.
AC_SEARCH_LIBS([__atomic_fetch_add_8], [atomic])

AC_ARG_WITH([emoji-data],
    [AS_HELP_STRING([--with-emoji-data=FILE], [emoji-test.txt of Unicode 14 or later])],
    [EMOJI_DATA=$withval], [EMOJI_DATA=/usr/share/unicode/emoji/emoji-test.txt])
AS_IF([test -r "$EMOJI_DATA"], [],
    [AC_MSG_ERROR([cannot read $EMOJI_DATA: install unicode-data or give --with-emoji-data])])
# Older data lacks emoji that nodes take as reactions.  emoji.awk has those that came with 15.
emoji_version=`$SED -n 's/^. Version: \([[0-9]][[0-9]]*\).*/\1/p' "$EMOJI_DATA"`
AS_IF([test "${emoji_version:-0}" -ge 14], [],
    [AC_MSG_ERROR([$EMOJI_DATA is not of Unicode 14 or later: give a newer one with --with-emoji-data])])
AC_SUBST([EMOJI_DATA])

# UNSEEN_FOLDER(NAME, CONTENTS, DEFAULT): an option for where something is installed.
AC_DEFUN([UNSEEN_FOLDER], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=DIR], [where $2 go @<:@$3@:>@])],
    [$1=$withval], [$1='m4_bpatsubst([$3], [^PREFIX], [${prefix}])'])
AC_SUBST([$1])])

UNSEEN_FOLDER([systemdsystemunitdir], [system units], [PREFIX/lib/systemd/system])
UNSEEN_FOLDER([systemduserunitdir], [user units], [PREFIX/lib/systemd/user])
UNSEEN_FOLDER([sysusersdir], [sysusers files], [PREFIX/lib/sysusers.d])
UNSEEN_FOLDER([bashcompletiondir], [bash completions], [PREFIX/share/bash-completion/completions])
UNSEEN_FOLDER([zshcompletiondir], [zsh completions], [PREFIX/share/zsh/site-functions])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
