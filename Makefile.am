# One Makefile; each folder lists its own files in a Makemodule.am.

AM_CPPFLAGS = -D_GNU_SOURCE -DOPENSSL_API_COMPAT=0x10101000L -DSYSCONFDIR='"$(sysconfdir)"' \
	-I$(srcdir)/src -I$(builddir)/src $(SODIUM_CFLAGS) $(CRYPTO_CFLAGS) $(SSL_CFLAGS) \
	$(CURL_CFLAGS) $(GMP_CFLAGS) $(JANSSON_CFLAGS) $(UTF8PROC_CFLAGS) $(GMIME_CFLAGS) \
	$(MD4C_CFLAGS) $(DB_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(HARDENING_CFLAGS) $(SECTION_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS) $(SECTION_LDFLAGS)
ARFLAGS = cr

# A program names the network and readers' libraries itself, so that it cannot gain them unnoticed.
CORE_LIBS = libunseen.a $(DB_LIBS) $(SODIUM_LIBS) $(CRYPTO_LIBS) $(GMP_LIBS) $(JANSSON_LIBS) \
	$(UTF8PROC_LIBS)
READER_LIBS = $(GMIME_LIBS) $(MD4C_LIBS)
NET_LIBS = $(CURL_LIBS) $(SSL_LIBS) $(CRYPTO_LIBS)
# ASan refers to every table, so the linker keeps code that the program cannot reach.
if SANITIZED
CORE_LIBS += $(READER_LIBS) $(NET_LIBS)
endif

noinst_LIBRARIES = libunseen.a
libunseen_a_SOURCES =
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
unit_tests =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = NEWS

include src/base/Makemodule.am
include src/crypto/Makemodule.am
include src/nntp/Makemodule.am
include src/ripen/Makemodule.am
include src/article/Makemodule.am
include src/config/Makemodule.am
include src/net/Makemodule.am
include src/spool/Makemodule.am
include src/choices/Makemodule.am
include src/people/Makemodule.am
include src/cursor/Makemodule.am
include src/files/Makemodule.am
include src/identity/Makemodule.am
include src/outbox/Makemodule.am
include src/manage/Makemodule.am
include src/requests/Makemodule.am
include src/rules/Makemodule.am
include src/peer/Makemodule.am
include src/private/Makemodule.am
include src/ingest/Makemodule.am
include src/render/Makemodule.am
include src/timeline/Makemodule.am
include src/mime/Makemodule.am
include src/guard/Makemodule.am
include src/draft/Makemodule.am
include src/catalog/Makemodule.am
include src/review/Makemodule.am
include src/action/Makemodule.am
include src/pull/Makemodule.am
include src/push/Makemodule.am
include src/serve/Makemodule.am
include src/ctl/Makemodule.am
include contrib/Makemodule.am
include tests/Makemodule.am
include tests/fuzz/Makemodule.am
