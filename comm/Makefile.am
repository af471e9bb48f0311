# Included by the top Makefile.am. The library has folders of its own, so that it never takes the
# place of the system's MPI unasked.
mpilibdir = $(libdir)/lama
mpiincludedir = $(includedir)/lama
pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST += %D%/mpi/exports.map

include comm/sources.am

# The program that makes prototypes and entry points from the table of MPI's functions.
entry_points = $(families:.table=.c)
prototypes = mpi_functions.h
generator_sources = \
	comm/generator/abi.h comm/generator/abi_constants.c comm/generator/abi_functions.c \
	comm/generator/abi_translation.c comm/generator/abi_translation.h \
	comm/generator/recorder.c comm/generator/rules.c comm/generator/rules.h \
	comm/generator/function.c comm/generator/function.h \
	comm/generator/interface.c \
	comm/generator/fortran.c comm/generator/fortran.h comm/generator/fortran_constants.c \
	comm/generator/fortran_interfaces.c comm/generator/fortran_wrappers.c \
	comm/generator/main.c \
	comm/generator/outputs.h \
	comm/generator/reader.c comm/generator/reader.h
EXTRA_DIST += comm/table/kinds.table $(families) $(generator_sources)
MOSTLYCLEANFILES += mpi-generator $(prototypes) $(entry_points)

mpi-generator: $(generator_sources)
	$(AM_V_GEN)$(CC_FOR_BUILD) -std=c11 -D_GNU_SOURCE -I$(srcdir) -o $@ $(srcdir)/comm/generator/*.c

# generate OUTPUT FILE...: the files are named as from the top of the sources.
generate = $(AM_V_GEN)generate() { \
	(cd $(srcdir) && "$(abs_builddir)/mpi-generator" "$$@") >$@.new && mv $@.new $@; }; generate

$(prototypes) $(entry_points): mpi-generator comm/table/kinds.table $(families)

$(prototypes):
	$(generate) prototypes comm/table/kinds.table $(families)

$(entry_points):
	@$(MKDIR_P) comm/table
	$(generate) entry-points comm/table/kinds.table comm/table/$$(basename $@ .c).table

if HAVE_MPI
mpilib_LTLIBRARIES = libmpi.la
mpiinclude_HEADERS = comm/include/ampi.h comm/include/pup_c.h comm/include/mpi.h comm/include/mpi_constants.h
mpiinclude_HEADERS += comm/include/mpi_tool.h
nodist_mpiinclude_HEADERS = $(prototypes)

libmpi_la_SOURCES = $(mpi_sources)
nodist_libmpi_la_SOURCES = $(entry_points)
$(libmpi_la_OBJECTS): $(prototypes)
libmpi_la_CPPFLAGS = -I$(srcdir)/%D%/include $(AM_CPPFLAGS) $(MPI_CFLAGS)
# Calls within the library need not go through the dynamic linker's tables. The loops of reductions
# are to use vectors; code that fills structs is slower with them.
libmpi_la_CFLAGS = $(AM_CFLAGS) -pthread -fno-semantic-interposition -fopenmp-simd \
	-fno-tree-slp-vectorize
libmpi_la_LIBADD = libcommon.la $(MPI_LIBS)
# It cannot be unloaded, since it leaves a function with on_exit().
libmpi_la_LDFLAGS = -Wl,-z,nodelete -version-info 12:0:0 -Wl,--version-script=$(srcdir)/%D%/mpi/exports.map
# libmpi_abi exports the same names, and must not get the library's calls of its own functions.
libmpi_la_LDFLAGS += -Wl,-Bsymbolic-functions
EXTRA_libmpi_la_DEPENDENCIES = %D%/mpi/exports.map

if HAVE_PMI2
libmpi_la_SOURCES += %D%/boot/pmi2.c
libmpi_la_CPPFLAGS += -DHAVE_PMI2
libmpi_la_LIBADD += -lpmi2
endif

# Debian's programs ask for MPICH's library by this name.
all-local: libmpi.la
	$(AM_V_at)ln -sf libmpi.so.12 .libs/libmpich.so.12

INSTALL_HOOKS += finish-mpi
finish-mpi:
	rm -f $(DESTDIR)$(mpilibdir)/libmpi.la
	ln -sf libmpi.so.12 $(DESTDIR)$(mpilibdir)/libmpich.so.12
	for part in $(header_parts); do ln -sf mpi_functions.h $(DESTDIR)$(mpiincludedir)/$$part; done

# The first release had the prototypes in these.
header_parts = mpi_collectives.h mpi_communicators.h mpi_datatypes.h mpi_environment.h \
	mpi_messages.h mpi_windows.h

UNINSTALLED += $(DESTDIR)$(mpiincludedir)/mpi_*.h $(DESTDIR)$(mpilibdir)/libmpi*.so*
endif
