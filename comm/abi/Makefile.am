# Included by the top Makefile.am: the library with the standard ABI, and its header.
abi_tables = %D%/constants.table %D%/translations.table
abi_headers = mpi_abi_constants.h mpi_abi_functions.h
abi_parts = abi_conversions.h abi_native.inc
EXTRA_DIST += $(abi_tables)
dist_doc_DATA += docs/abi.md
MOSTLYCLEANFILES += $(abi_headers) $(abi_parts) abi_entry_points.c

mpi_abi_constants.h abi_conversions.h: mpi-generator %D%/constants.table
mpi_abi_functions.h abi_native.inc abi_entry_points.c: mpi-generator comm/table/kinds.table \
	$(families) $(abi_tables)

mpi_abi_constants.h:
	$(generate) abi-constants %D%/constants.table

abi_conversions.h:
	$(generate) abi-conversions %D%/constants.table

mpi_abi_functions.h:
	$(generate) abi-prototypes comm/table/kinds.table $(families) $(abi_tables)

abi_native.inc:
	$(generate) abi-native comm/table/kinds.table $(families) $(abi_tables)

abi_entry_points.c:
	$(generate) abi-entry-points comm/table/kinds.table $(families) $(abi_tables)

if HAVE_MPI
mpilib_LTLIBRARIES += libmpi_abi.la
abiincludedir = $(mpiincludedir)/abi
abiinclude_HEADERS = %D%/include/mpi.h comm/include/ampi.h comm/include/pup_c.h
nodist_abiinclude_HEADERS = $(abi_headers)

libmpi_abi_la_SOURCES = \
	%D%/adaptive.c %D%/arrays.h %D%/callbacks.c %D%/callbacks.h %D%/closure.c %D%/closure.h \
	%D%/entry.h %D%/native.c %D%/native.h %D%/queries.c %D%/queries.h %D%/values.h
nodist_libmpi_abi_la_SOURCES = abi_entry_points.c
$(libmpi_abi_la_OBJECTS): $(prototypes) $(abi_parts)
libmpi_abi_la_CFLAGS = $(AM_CFLAGS) -pthread
libmpi_abi_la_LIBADD = libcommon.la -ldl
# The library keeps the addresses of its functions, so it is never unloaded.
libmpi_abi_la_LDFLAGS = -version-info 1:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/comm/mpi/exports.map

INSTALL_HOOKS += finish-abi
finish-abi:
	rm -f $(DESTDIR)$(mpilibdir)/libmpi_abi.la
endif
