# Included by the top Makefile.am.
EXTRA_DIST += %D%/.clang-format %D%/.clang-tidy %D%/exports.map

if HAVE_MPI
if HAVE_CXX
mpilib_LTLIBRARIES += libmpicxx.la
libmpicxx_la_SOURCES = \
	%D%/bridge.h %D%/callbacks.cc %D%/calls.h %D%/comm.h %D%/communicators.h %D%/constants.cc \
	%D%/datatype.h %D%/errors.cc %D%/file.h %D%/functions.cc %D%/objects.h %D%/win.h
$(libmpicxx_la_OBJECTS): $(prototypes)
libmpicxx_la_CXXFLAGS = -std=c++17 $(WARNING_CXXFLAGS)
# Given libmpi.la, libtool would link again while it installs, and might then find another libmpi.
libmpicxx_la_LDFLAGS = -version-info 12:0:0 -Wl,--version-script=$(srcdir)/%D%/exports.map \
	-Wl,.libs/libmpi.so -Wl,-rpath,'$$ORIGIN'
EXTRA_libmpicxx_la_DEPENDENCIES = libmpi.la %D%/exports.map

# Debian's programs ask for it by this name.
noinst_DATA = .libs/libmpichcxx.so.12
.libs/libmpichcxx.so.12: libmpicxx.la
	$(AM_V_at)ln -sf libmpicxx.so.12 $@

INSTALL_HOOKS += finish-cxx
finish-cxx:
	rm -f $(DESTDIR)$(mpilibdir)/libmpicxx.la
	ln -sf libmpicxx.so.12 $(DESTDIR)$(mpilibdir)/libmpichcxx.so.12
endif
endif
