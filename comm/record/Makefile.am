# Included by the top Makefile.am: a recorder for each of the other two interfaces. It is linked once
# with that MPI, for LD_PRELOAD, and once without, for the library that chooses a recorder.
recorder_sources = \
	%D%/awaited.c %D%/awaited.h %D%/recording.c %D%/recording.h %D%/shares.c %D%/shares.h \
	%D%/tally.c %D%/tally.h %D%/timeline.c %D%/timeline.h %D%/wrapper.c %D%/wrapper.h
recorder_cflags = $(AM_CFLAGS) -pthread
recorder_ldflags = -module -avoid-version -Wl,--version-script=$(srcdir)/comm/mpi/exports.map
recorderdir = $(libdir)/lama
recorder_LTLIBRARIES =
recorded_interfaces =
EXTRA_DIST += %D%/recorded.table
MOSTLYCLEANFILES += openmpi.table openmpi_wrappers.c mpich.table mpich_wrappers.c
MOSTLYCLEANFILES += recorded-interfaces.table jumps.c

# list_functions FLAG...: those that the other MPI declares. Only they get wrappers.
list_functions = $(AM_V_GEN)list_functions() { \
	$(CC) -E $(AM_CPPFLAGS) "$$@" $(CPPFLAGS) $(srcdir)/%D%/wrapper.h -o $@.i && \
	grep -o 'PMPIX\?_[A-Za-z0-9_]*' $@.i | LC_ALL=C sort -u | sed 's/^/export /' >$@ && rm $@.i; }; \
	list_functions

openmpi.table: %D%/wrapper.h Makefile
	$(list_functions) $(OPEN_MPI_CFLAGS)

mpich.table: %D%/wrapper.h Makefile
	$(list_functions) $(MPICH_CFLAGS)

openmpi_wrappers.c mpich_wrappers.c jumps.c: mpi-generator comm/table/kinds.table $(families) \
	%D%/recorded.table

openmpi_wrappers.c: openmpi.table
	$(generate) recorder comm/table/kinds.table $(families) %D%/recorded.table "$(abs_builddir)/openmpi.table"

mpich_wrappers.c: mpich.table
	$(generate) recorder comm/table/kinds.table $(families) %D%/recorded.table "$(abs_builddir)/mpich.table"

if HAVE_OPEN_MPI
recorded_interfaces += openmpi.table
noinst_LTLIBRARIES += libwrap-openmpi.la
libwrap_openmpi_la_SOURCES = $(recorder_sources)
nodist_libwrap_openmpi_la_SOURCES = openmpi_wrappers.c
libwrap_openmpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPEN_MPI_CFLAGS)
libwrap_openmpi_la_CFLAGS = $(recorder_cflags)
libwrap_openmpi_la_LIBADD = libcommon.la -ldl -lpthread

recorder_LTLIBRARIES += liblama-record-openmpi.la liblama-pmpi-openmpi.la
liblama_record_openmpi_la_SOURCES =
liblama_record_openmpi_la_LIBADD = libwrap-openmpi.la $(OPEN_MPI_LIBS)
liblama_record_openmpi_la_LDFLAGS = $(recorder_ldflags)
liblama_pmpi_openmpi_la_SOURCES =
liblama_pmpi_openmpi_la_LIBADD = libwrap-openmpi.la
liblama_pmpi_openmpi_la_LDFLAGS = $(recorder_ldflags) -Wl,-z,lazy
endif

if HAVE_MPICH
recorded_interfaces += mpich.table
noinst_LTLIBRARIES += libwrap-mpich.la
libwrap_mpich_la_SOURCES = $(recorder_sources)
nodist_libwrap_mpich_la_SOURCES = mpich_wrappers.c
libwrap_mpich_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPICH_CFLAGS)
libwrap_mpich_la_CFLAGS = $(recorder_cflags)
libwrap_mpich_la_LIBADD = libcommon.la -ldl -lpthread

recorder_LTLIBRARIES += liblama-record-mpich.la liblama-pmpi-mpich.la
liblama_record_mpich_la_SOURCES =
liblama_record_mpich_la_LIBADD = libwrap-mpich.la $(MPICH_LIBS)
liblama_record_mpich_la_LDFLAGS = $(recorder_ldflags)
liblama_pmpi_mpich_la_SOURCES =
liblama_pmpi_mpich_la_LIBADD = libwrap-mpich.la
liblama_pmpi_mpich_la_LDFLAGS = $(recorder_ldflags) -Wl,-z,lazy
endif

recorded-interfaces.table: $(recorded_interfaces)
	$(AM_V_GEN)LC_ALL=C sort -u $(recorded_interfaces) /dev/null >$@

jumps.c: recorded-interfaces.table
	$(generate) dispatch comm/table/kinds.table $(families) %D%/recorded.table "$(abs_builddir)/recorded-interfaces.table"

if HAVE_RECORDER
recorder_LTLIBRARIES += liblama-pmpi.la
liblama_pmpi_la_SOURCES = %D%/dispatch.c %D%/dispatch.h
nodist_liblama_pmpi_la_SOURCES = jumps.c
liblama_pmpi_la_LIBADD = libcommon.la -ldl -lpthread
liblama_pmpi_la_LDFLAGS = $(recorder_ldflags)
endif

INSTALL_HOOKS += finish-recorders
finish-recorders:
	rm -f $(DESTDIR)$(recorderdir)/liblama-record-*.la $(DESTDIR)$(recorderdir)/liblama-pmpi*.la

UNINSTALLED += $(DESTDIR)$(recorderdir)/liblama-record-*.so $(DESTDIR)$(recorderdir)/liblama-pmpi*.so
