# Included by the top Makefile.am. The library has folders of its own, so that it never takes the
# place of the system's MPI unasked.
mpilibdir = $(libdir)/lama
mpiincludedir = $(includedir)/lama
pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST += %D%/mpi/exports.map %D%/mpi/lama-mpicc.in %D%/mpi/lama-mpi.pc.in

# The table of MPI's functions, and the program that makes their prototypes and entry points.
families = \
	comm/table/attributes.table comm/table/collectives.table comm/table/communicators.table \
	comm/table/datatypes.table comm/table/environment.table comm/table/initialization.table \
	comm/table/messages.table comm/table/requests.table comm/table/topologies.table \
	comm/table/windows.table
entry_points = \
	comm/table/attributes.c comm/table/collectives.c comm/table/communicators.c \
	comm/table/datatypes.c comm/table/environment.c comm/table/initialization.c \
	comm/table/messages.c comm/table/requests.c comm/table/topologies.c comm/table/windows.c
prototypes = \
	mpi_collectives.h mpi_communicators.h mpi_datatypes.h mpi_environment.h mpi_messages.h \
	mpi_windows.h
generator_sources = \
	comm/generator/function.c comm/generator/function.h comm/generator/main.c \
	comm/generator/reader.c comm/generator/reader.h
EXTRA_DIST += comm/table/kinds.table $(families) $(generator_sources)
MOSTLYCLEANFILES += mpi-generator $(prototypes) $(entry_points)

mpi-generator: $(generator_sources)
	$(AM_V_GEN)$(CC_FOR_BUILD) -std=c11 -D_GNU_SOURCE -I$(srcdir) -o $@ \
		$(srcdir)/comm/generator/function.c $(srcdir)/comm/generator/main.c $(srcdir)/comm/generator/reader.c

# generate OUTPUT FILE...: the files are named as from the top of the sources.
generate = $(AM_V_GEN)generate() { \
	(cd $(srcdir) && "$(abs_builddir)/mpi-generator" "$$@") >$@.new && mv $@.new $@; }; generate

$(prototypes) $(entry_points): mpi-generator comm/table/kinds.table $(families)

mpi_collectives.h:
	$(generate) prototypes comm/table/kinds.table comm/table/collectives.table
mpi_communicators.h:
	$(generate) prototypes comm/table/kinds.table comm/table/communicators.table comm/table/topologies.table
mpi_datatypes.h:
	$(generate) prototypes comm/table/kinds.table comm/table/datatypes.table
mpi_environment.h:
	$(generate) prototypes comm/table/kinds.table comm/table/attributes.table \
		comm/table/environment.table \
		comm/table/initialization.table
mpi_messages.h:
	$(generate) prototypes comm/table/kinds.table comm/table/messages.table comm/table/requests.table
mpi_windows.h:
	$(generate) prototypes comm/table/kinds.table comm/table/windows.table

$(entry_points):
	@$(MKDIR_P) comm/table
	$(generate) entry-points comm/table/kinds.table comm/table/$$(basename $@ .c).table

if HAVE_MPI
mpilib_LTLIBRARIES = libmpi.la
mpiinclude_HEADERS = comm/include/ampi.h comm/include/mpi.h comm/include/mpi_constants.h
nodist_mpiinclude_HEADERS = $(prototypes)
bin_SCRIPTS = lama-mpicc
pkgconfig_DATA = lama-mpi.pc
dist_man_MANS += docs/man/lama-mpicc.1
MOSTLYCLEANFILES += lama-mpicc lama-mpi.pc

libmpi_la_SOURCES = \
	comm/boot/boot.c comm/boot/boot.h comm/boot/hydra.c comm/boot/nodes.c comm/boot/pieces.c \
	comm/boot/pieces.h comm/boot/pmix.c comm/coll/broadcast.c comm/coll/collectives.h \
	comm/coll/exchange.c comm/coll/gather.c comm/coll/kernels.c comm/coll/kernels.h \
	comm/coll/levels.c comm/coll/levels.h comm/coll/operation.c comm/coll/operation.h \
	comm/coll/patterns.c comm/coll/patterns.h comm/coll/reduce.c comm/coll/schedule.c \
	comm/coll/schedule.h comm/coll/sparse.c comm/coll/sparse.h comm/core/buffered.c \
	comm/core/cancel.c comm/core/communicator.c comm/core/communicator.h comm/core/data.c \
	comm/core/data.h comm/core/delivery.c comm/core/delivery.h comm/core/detach.c \
	comm/core/detach.h comm/core/eager.h comm/core/group.c comm/core/group.h comm/core/hook.h \
	comm/core/hosting.h comm/core/lifecycle.c comm/core/lifecycle.h comm/core/matcher.c \
	comm/core/matcher.h comm/core/memory.c comm/core/memory.h comm/core/outbox.c \
	comm/core/outbox.h comm/core/patience.h comm/core/process.c comm/core/process.h \
	comm/core/program.c comm/core/program.h comm/core/program_function.h comm/core/progress.c \
	comm/core/progress.h comm/core/protocol.h comm/core/rank.c comm/core/rank.h \
	comm/core/receive.c comm/core/request.c comm/core/request.h comm/core/send.c \
	comm/core/settings.c comm/core/settings.h comm/core/slice.c comm/core/table.c \
	comm/core/table.h comm/core/ticket.h comm/core/wire.h comm/datatype/datatype.c \
	comm/datatype/datatype.h comm/datatype/external.c comm/datatype/external.h \
	comm/datatype/number.h comm/datatype/pack.c comm/link/arena.c comm/link/arena.h \
	comm/link/courier.c comm/link/courier.h comm/link/inbox.h comm/link/link.h \
	comm/link/memory_file.c comm/link/memory_file.h comm/link/self.c comm/link/shm.c \
	comm/link/shm.h comm/link/shm_memory.c comm/link/shm_packets.c comm/link/shortage.c \
	comm/link/shortage.h comm/link/ucx.c comm/link/ucx.h comm/link/ucx_arrivals.c \
	comm/link/ucx_memory.c comm/link/ucx_packets.c comm/mpi/adaptive.c \
	comm/mpi/attribute_calls.c comm/mpi/attribute_calls.h comm/mpi/attributes.c \
	comm/mpi/attributes.h comm/mpi/blocks.c comm/mpi/blocks.h comm/mpi/collective_all.c \
	comm/mpi/collective_all.h comm/mpi/collective_neighbours.c comm/mpi/collective_neighbours.h \
	comm/mpi/collective_reduce.c comm/mpi/collective_reduce.h comm/mpi/collective_rooted.c \
	comm/mpi/collective_rooted.h comm/mpi/communicator.c comm/mpi/communicator.h \
	comm/mpi/communicator_create.c comm/mpi/communicator_create.h comm/mpi/completion.c \
	comm/mpi/completion.h comm/mpi/entry.h comm/mpi/environment.c comm/mpi/environment.h \
	comm/mpi/error_handlers.c comm/mpi/error_handlers.h comm/mpi/errors.c comm/mpi/errors.h \
	comm/mpi/fortran.h comm/mpi/fortran_types.c comm/mpi/fortran_types.h comm/mpi/generalized.c \
	comm/mpi/generalized.h comm/mpi/gpu.c comm/mpi/gpu.h comm/mpi/group.c comm/mpi/group.h \
	comm/mpi/handle.h comm/mpi/info.c comm/mpi/info.h comm/mpi/initialization.c \
	comm/mpi/initialization.h comm/mpi/intercommunicator.c comm/mpi/intercommunicator.h \
	comm/mpi/leaving.c comm/mpi/leaving.h comm/mpi/markers.h comm/mpi/objects.h \
	comm/mpi/operation.c comm/mpi/operation.h comm/mpi/packing.c comm/mpi/packing.h \
	comm/mpi/point_to_point.c comm/mpi/point_to_point.h comm/mpi/probe.c comm/mpi/probe.h \
	comm/mpi/raising.c comm/mpi/status.c comm/mpi/status.h comm/mpi/topology.c \
	comm/mpi/topology.h comm/mpi/topology_cartesian.c comm/mpi/topology_cartesian.h \
	comm/mpi/topology_dimensions.c comm/mpi/topology_dimensions.h \
	comm/mpi/topology_distributed.c comm/mpi/topology_distributed.h comm/mpi/topology_graph.c \
	comm/mpi/topology_graph.h comm/mpi/type_create.c comm/mpi/type_create.h \
	comm/mpi/type_predefined.c comm/mpi/type_use.c comm/mpi/type_use.h comm/mpi/window.c \
	comm/mpi/window.h comm/mpi/window_access.c comm/mpi/window_access.h comm/mpi/window_epochs.c \
	comm/mpi/window_epochs.h comm/record/recording.c comm/record/recording.h comm/rma/access.c \
	comm/rma/access.h comm/rma/epoch.c comm/rma/epoch.h comm/rma/packets.h comm/rma/serve.c \
	comm/rma/shared.c comm/rma/window.c comm/rma/window.h
nodist_libmpi_la_SOURCES = $(entry_points)
$(libmpi_la_OBJECTS): $(prototypes)
libmpi_la_CPPFLAGS = -I$(srcdir)/%D%/include $(AM_CPPFLAGS) $(MPI_CFLAGS)
# Calls within the library need not go through the dynamic linker's tables. The loops of reductions
# are to use vectors; code that fills structs is slower with them.
libmpi_la_CFLAGS = $(AM_CFLAGS) -pthread -fno-semantic-interposition -fopenmp-simd \
	-fno-tree-slp-vectorize
libmpi_la_LIBADD = libcommon.la $(MPI_LIBS)
libmpi_la_LDFLAGS = -version-info 12:0:0 -Wl,--version-script=$(srcdir)/%D%/mpi/exports.map
EXTRA_libmpi_la_DEPENDENCIES = %D%/mpi/exports.map

if HAVE_PMI2
libmpi_la_SOURCES += %D%/boot/pmi2.c
libmpi_la_CPPFLAGS += -DHAVE_PMI2
libmpi_la_LIBADD += -lpmi2
endif

fill_in = sed -e 's|@CC[@]|$(CC)|' -e 's|@VERSION[@]|$(VERSION)|' \
	-e 's|@mpilibdir[@]|$(mpilibdir)|g' -e 's|@mpiincludedir[@]|$(mpiincludedir)|'

lama-mpicc: %D%/mpi/lama-mpicc.in Makefile
	$(AM_V_GEN)$(fill_in) $(srcdir)/%D%/mpi/lama-mpicc.in >$@ && chmod +x $@

lama-mpi.pc: %D%/mpi/lama-mpi.pc.in Makefile
	$(AM_V_GEN)$(fill_in) $(srcdir)/%D%/mpi/lama-mpi.pc.in >$@

# Debian's programs ask for MPICH's library by this name.
all-local: libmpi.la
	$(AM_V_at)ln -sf libmpi.so.12 .libs/libmpich.so.12

INSTALL_HOOKS += finish-mpi
finish-mpi:
	rm -f $(DESTDIR)$(mpilibdir)/libmpi.la
	ln -sf libmpi.so.12 $(DESTDIR)$(mpilibdir)/libmpich.so.12

UNINSTALLED += $(DESTDIR)$(mpilibdir)/libmpi*.so*
endif
