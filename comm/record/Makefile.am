# Included by the top Makefile.am: a recorder for each of the other two interfaces.
recorder_sources = \
	%D%/recording.c %D%/recording.h %D%/shares.c %D%/shares.h %D%/tally.c %D%/tally.h \
	%D%/wrapper.c %D%/wrapper.h
recorder_cflags = $(AM_CFLAGS) -pthread
recorder_ldflags = -module -avoid-version -Wl,--version-script=$(srcdir)/comm/mpi/exports.map
recorderdir = $(libdir)/lama
recorder_LTLIBRARIES =
EXTRA_DIST += %D%/recorded.table
MOSTLYCLEANFILES += openmpi.table openmpi_wrappers.c mpich.table mpich_wrappers.c

# list_functions FLAG...: those that the other MPI declares. Only they get wrappers.
list_functions = $(AM_V_GEN)list_functions() { \
	$(CC) -E $(AM_CPPFLAGS) "$$@" $(CPPFLAGS) $(srcdir)/%D%/wrapper.h -o $@.i && \
	grep -o 'PMPIX\?_[A-Za-z0-9_]*' $@.i | LC_ALL=C sort -u | sed 's/^/export /' >$@ && rm $@.i; }; \
	list_functions

openmpi.table: %D%/wrapper.h Makefile
	$(list_functions) $(OPEN_MPI_CFLAGS)

mpich.table: %D%/wrapper.h Makefile
	$(list_functions) $(MPICH_CFLAGS)

openmpi_wrappers.c mpich_wrappers.c: mpi-generator comm/table/kinds.table $(families) \
	%D%/recorded.table

openmpi_wrappers.c: openmpi.table
	$(generate) recorder comm/table/kinds.table $(families) %D%/recorded.table "$(abs_builddir)/openmpi.table"

mpich_wrappers.c: mpich.table
	$(generate) recorder comm/table/kinds.table $(families) %D%/recorded.table "$(abs_builddir)/mpich.table"

if HAVE_OPEN_MPI
recorder_LTLIBRARIES += liblama-record-openmpi.la
liblama_record_openmpi_la_SOURCES = $(recorder_sources)
nodist_liblama_record_openmpi_la_SOURCES = openmpi_wrappers.c
liblama_record_openmpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPEN_MPI_CFLAGS)
liblama_record_openmpi_la_CFLAGS = $(recorder_cflags)
liblama_record_openmpi_la_LIBADD = libcommon.la $(OPEN_MPI_LIBS) -ldl
liblama_record_openmpi_la_LDFLAGS = $(recorder_ldflags)
endif

if HAVE_MPICH
recorder_LTLIBRARIES += liblama-record-mpich.la
liblama_record_mpich_la_SOURCES = $(recorder_sources)
nodist_liblama_record_mpich_la_SOURCES = mpich_wrappers.c
liblama_record_mpich_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPICH_CFLAGS)
liblama_record_mpich_la_CFLAGS = $(recorder_cflags)
liblama_record_mpich_la_LIBADD = libcommon.la $(MPICH_LIBS) -ldl
liblama_record_mpich_la_LDFLAGS = $(recorder_ldflags)
endif

INSTALL_HOOKS += finish-recorders
finish-recorders:
	rm -f $(DESTDIR)$(recorderdir)/liblama-record-*.la

UNINSTALLED += $(DESTDIR)$(recorderdir)/liblama-record-*.so
