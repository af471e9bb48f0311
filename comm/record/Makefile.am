# Included by the top Makefile.am: a recorder for each of the other two interfaces.
recorder_sources = \
	%D%/recording.c %D%/recording.h %D%/tally.c %D%/tally.h %D%/wrap_collectives.c \
	%D%/wrap_sends.c %D%/wrapper.c %D%/wrapper.h
recorder_cflags = $(AM_CFLAGS) -pthread
recorder_ldflags = -module -avoid-version -Wl,--version-script=$(srcdir)/comm/mpi/exports.map
recorderdir = $(libdir)/lama
recorder_LTLIBRARIES =

if HAVE_OPEN_MPI
recorder_LTLIBRARIES += liblama-record-openmpi.la
liblama_record_openmpi_la_SOURCES = $(recorder_sources)
liblama_record_openmpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPEN_MPI_CFLAGS)
liblama_record_openmpi_la_CFLAGS = $(recorder_cflags)
liblama_record_openmpi_la_LIBADD = libcommon.la $(OPEN_MPI_LIBS) -ldl
liblama_record_openmpi_la_LDFLAGS = $(recorder_ldflags)
endif

if HAVE_MPICH
recorder_LTLIBRARIES += liblama-record-mpich.la
liblama_record_mpich_la_SOURCES = $(recorder_sources)
liblama_record_mpich_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPICH_CFLAGS)
liblama_record_mpich_la_CFLAGS = $(recorder_cflags)
liblama_record_mpich_la_LIBADD = libcommon.la $(MPICH_LIBS) -ldl
liblama_record_mpich_la_LDFLAGS = $(recorder_ldflags)
endif

INSTALL_HOOKS += finish-recorders
finish-recorders:
	rm -f $(DESTDIR)$(recorderdir)/liblama-record-*.la

UNINSTALLED += $(DESTDIR)$(recorderdir)/liblama-record-*.so
