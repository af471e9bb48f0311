# Included by the top Makefile.am.
EXTRA_DIST += %D%/.clang-tidy $(shim_sources) $(vdso_sources)
shim_sources = %D%/shim/table.c %D%/shim/stubs.S
vdso_sources = %D%/shim/vdso.S %D%/shim/vdso.lds

noinst_LTLIBRARIES += libbalance.la
libbalance_la_SOURCES = \
	%D%/balance/balance.c %D%/balance/balance.h %D%/balance/plan.c %D%/balance/plan.h \
	%D%/balance/loads.h %D%/balance/refine.c %D%/balance/regions.c \
	%D%/recovery/buddies.c %D%/recovery/buddies.h %D%/recovery/quorum.h
libbalance_la_LIBADD = -lm

if HAVE_MPI
bin_PROGRAMS += lama-vrun
dist_man_MANS += docs/man/lama-vrun.1

if HAVE_VIRTUAL_RANKS
lama_vrun_SOURCES = \
	%D%/agenda.c %D%/agenda.h %D%/balancing.c %D%/checkpoint/catalogue.c \
	%D%/checkpoint/catalogue.h %D%/checkpoint/checkpoint.h %D%/checkpoint/restart.c \
	%D%/checkpoint/write.c %D%/crossing.S %D%/drain.c %D%/embedded.S %D%/executable.c \
	%D%/executable.h %D%/failure.c %D%/failure.h %D%/gate.c %D%/gate.h %D%/handover.c %D%/handover.h %D%/host.c %D%/host.h \
	%D%/interface.h %D%/loader.c %D%/main.c %D%/mapping.c %D%/mapping.h %D%/moving.c \
	%D%/options.c %D%/options.h %D%/recovery/control.c %D%/recovery/control.h \
	%D%/recovery/directory.c %D%/recovery/directory.h %D%/recovery/double_checkpoint.c \
	%D%/recovery/double_checkpoint.h %D%/recovery/heartbeat.c %D%/recovery/heartbeat.h \
	%D%/recovery/launch.c %D%/recovery/launch.h %D%/recovery/ledger.c %D%/recovery/ledger.h \
	%D%/recovery/membership.c %D%/recovery/membership.h %D%/recovery/roll_call.c \
	%D%/recovery/roll_call.h %D%/recovery/rollback.c %D%/recovery/rollback.h \
	%D%/recovery/stash.c %D%/recovery/stash.h %D%/residence.c %D%/residence.h %D%/resident.h \
	%D%/reunion.c %D%/reunion.h %D%/scheduler.c %D%/scheduler.h %D%/start.c %D%/start.h \
	%D%/steps.h %D%/store/archive.c %D%/store/archive.h %D%/store/cpu.c %D%/store/files.c \
	%D%/store/fingerprint.c %D%/store/fingerprint.h %D%/store/identity.c %D%/store/identity.h \
	%D%/store/maps.c %D%/store/maps.h %D%/store/memory.c %D%/store/messages.c \
	%D%/store/objects.c %D%/store/parts.h %D%/store/store.c %D%/store/store.h %D%/store/tools.c \
	%D%/store/types.c %D%/store/windows.c %D%/sync_point.c %D%/sync_point.h \
	%D%/system/children.c %D%/system/descriptors.c %D%/system/descriptors.h %D%/system/files.c \
	%D%/system/input.c %D%/system/input.h %D%/system/signal_state.h %D%/system/signals.c \
	%D%/system/signals.h %D%/system/slot.c %D%/system/slot.h %D%/system/syscalls.c \
	%D%/system/syscalls.h %D%/system/trap.c %D%/system/trap.h %D%/system/waits.c
lama_vrun_LDADD = $(libmpi_la_OBJECTS) $(libmpi_la_LIBADD) libbalance.la $(ZLIB_LIBS) -ldl
# The host finds a shim's functions among its own, by name. So all of the library is linked.
lama_vrun_DEPENDENCIES = libmpi.la libbalance.la
lama_vrun_LDFLAGS = -pthread -export-dynamic -Wl,--version-script=$(srcdir)/comm/mpi/exports.map
MOSTLYCLEANFILES += calls.inc vrun-shim.so vrun-vdso.so

$(lama_vrun_OBJECTS): $(prototypes)

calls.inc: mpi-generator comm/table/kinds.table $(families)
	$(generate) shim comm/table/kinds.table $(families)

# These two run inside the ranks, so they get none of the flags of the build.
vrun-shim.so: $(shim_sources) %D%/interface.h comm/mpi/markers.h calls.inc
	$(AM_V_GEN)$(CC) -std=c11 $(WARNING_CFLAGS) -O2 -s -shared -fPIC -fcf-protection=none -I. -I$(srcdir) \
		-Wl,-soname,libmpi.so.12,-z,noseparate-code -o $@ $(srcdir)/%D%/shim/table.c $(srcdir)/%D%/shim/stubs.S

vrun-vdso.so: $(vdso_sources) %D%/interface.h
	$(AM_V_GEN)$(CC) -s -shared -nostdlib -I$(srcdir) -Wl,-soname,linux-vdso.so.1,--hash-style=both \
		-Wl,-T,$(srcdir)/%D%/shim/vdso.lds -o $@ $(srcdir)/%D%/shim/vdso.S

# It runs inside a rank too, over the shim.
MOSTLYCLEANFILES += vrun-abi.so
vrun-abi.so: libmpi_abi.la
	$(AM_V_GEN)$(STRIP) -o $@ .libs/libmpi_abi.so

%D%/embedded.$(OBJEXT): vrun-abi.so
%D%/embedded.$(OBJEXT): vrun-shim.so vrun-vdso.so
else
lama_vrun_SOURCES = %D%/elsewhere.c
endif
endif
