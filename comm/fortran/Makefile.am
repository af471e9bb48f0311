# Included by the top Makefile.am. The library is written in C, so only the modules need gfortran.
fortran_table = comm/table/kinds.table $(families) %D%/bindings.table
fortran_wrappers = fortran_wrappers.c fortran_types.c
fortran_includes = fortran_handles.inc f77_constants.inc f77_interfaces.inc f08_constants.inc \
	f08_interfaces.inc
fortran_sources = %D%/modules.F90 %D%/callbacks.inc %D%/shared.inc
inner_modules = mpi.mod mpi_f08_types.mod mpi_f08_compile_constants.mod mpi_f08_link_constants.mod

EXTRA_DIST += %D%/bindings.table %D%/exports.map %D%/functions.inc $(fortran_sources)
MOSTLYCLEANFILES += $(fortran_wrappers) $(fortran_includes) mpif.h mpi_f08.mod $(inner_modules) \
	mpi_f08_types.smod mpi_f08_compile_constants.smod mpi_f08_link_constants.smod mpi.smod mpi_f08.smod

# Each is named after the generator's output.
$(fortran_wrappers) $(fortran_includes): mpi-generator $(fortran_table) comm/include/mpi.h \
		comm/include/mpi_constants.h
	$(generate) $$(echo $@ | sed 's/\..*//; s/_/-/') $(fortran_table)

mpif.h: f77_constants.inc %D%/shared.inc %D%/functions.inc
	$(AM_V_GEN)cat f77_constants.inc $(srcdir)/%D%/shared.inc $(srcdir)/%D%/functions.inc >$@

# gfortran does not touch a module that would not change.
mpi_f08.mod: $(fortran_sources) $(fortran_includes)
	$(AM_V_GEN)$(FC) -fsyntax-only -fimplicit-none -I. $(srcdir)/%D%/modules.F90 && touch $@
$(inner_modules): mpi_f08.mod

if HAVE_MPI
mpilib_LTLIBRARIES += libmpifort.la
nodist_mpiinclude_HEADERS += mpif.h
if HAVE_FORTRAN
nodist_mpiinclude_HEADERS += mpi_f08.mod $(inner_modules)
endif

libmpifort_la_SOURCES = \
	%D%/callbacks.c %D%/callbacks.h %D%/copies.c %D%/copies.h %D%/derived_types.h \
	%D%/descriptor.c %D%/descriptor.h %D%/failure.c \
	%D%/failure.h %D%/names.h %D%/procedures.c %D%/section.c %D%/section.h %D%/sentinels.c \
	%D%/sentinels.h %D%/shape.c %D%/shape.h %D%/texts.c %D%/texts.h
nodist_libmpifort_la_SOURCES = $(fortran_wrappers)
$(libmpifort_la_OBJECTS): $(prototypes)
libmpifort_la_CPPFLAGS = -I$(srcdir)/comm/include $(AM_CPPFLAGS)
libmpifort_la_CFLAGS = $(AM_CFLAGS) -pthread
# With libmpi.la, libtool would link anew at installation, and add the libraries behind that.
libmpifort_la_LDFLAGS = -version-info 12:0:0 -Wl,--version-script=$(srcdir)/%D%/exports.map \
	-Wl,-rpath,'$$ORIGIN',--no-as-needed,.libs/libmpi.so
EXTRA_libmpifort_la_DEPENDENCIES = libmpi.la %D%/exports.map

# Debian's programs ask for MPICH's library by this name.
all-local: fortran-names
fortran-names: libmpifort.la
	$(AM_V_at)ln -sf libmpifort.so.12 .libs/libmpichfort.so.12

INSTALL_HOOKS += finish-fortran
finish-fortran:
	rm -f $(DESTDIR)$(mpilibdir)/libmpifort.la
	ln -sf libmpifort.so.12 $(DESTDIR)$(mpilibdir)/libmpichfort.so.12
endif
