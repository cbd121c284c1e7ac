WARNINGS = -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wwrite-strings -Wpointer-arith -Wconversion
if WERROR
WARNINGS += -Werror
endif

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DSYSCONFDIR='"$(sysconfdir)"' \
	-I$(srcdir)/src -I$(srcdir)/include -iquote $(srcdir) \
	$(patsubst -I%,-isystem %,$(DEPS_CFLAGS) $(JSC_CFLAGS))
AM_CFLAGS = -std=c23 -pthread -fno-math-errno $(WARNINGS)
# src/base/alloc.c counts these.
AM_LDFLAGS = -Wl,--as-needed \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup
PRODUCT_LIBS = libvoxkiosk.a $(DEPS_LIBS) -lm -ldl
ARFLAGS = cr

bin_PROGRAMS = voxkiosk
voxkiosk_SOURCES = src/cli/main.c
voxkiosk_LDADD = $(PRODUCT_LIBS)

noinst_LIBRARIES = libvoxkiosk.a
libvoxkiosk_a_SOURCES =
nodist_libvoxkiosk_a_SOURCES = embedded-files.c

# Files that embedded_find() returns: from the source tree, and made by the build.
EMBEDDED =
EMBEDDED_BUILT =
embedded-files.c: $(srcdir)/scripts/embed $(EMBEDDED) $(EMBEDDED_BUILT) Makefile
	$(AM_V_GEN)$(srcdir)/scripts/embed $(srcdir) $(EMBEDDED) $(EMBEDDED_BUILT) >$@.part
	$(AM_V_at)mv $@.part $@

# A test program is built from the one file of its name. check_DATA is what tests load.
LDADD = libtestsupport.a $(PRODUCT_LIBS) $(CMOCKA_LIBS)
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES =
check_PROGRAMS =
check_DATA =
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export VOXKIOSK_SOURCE=$(abs_srcdir) VOXKIOSK_BUILD=$(abs_builddir);

noinst_DATA =
EXTRA_PROGRAMS =
EXTRA_DIST = CHANGELOG.md LICENSE README.md docs scripts $(EMBEDDED)
CLEANFILES = embedded-files.c $(EMBEDDED_BUILT) $(EXTRA_PROGRAMS)

include src/base/local.am
include src/anvil/local.am
include src/pack/local.am
include src/world/local.am
include src/mesh/local.am
include src/cull/local.am
include src/mod/local.am
include src/render/local.am
include src/client/local.am
include src/cli/local.am
include kms/local.am
include data/local.am
include examples/local.am
include man/local.am
include tests/support/local.am
