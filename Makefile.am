ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -D_GNU_SOURCE -DBINDIR='"$(bindir)"' -DMPILIBDIR='"$(mpilibdir)"' -I$(srcdir) \
	$(INIH_CFLAGS) $(JANSSON_CFLAGS) $(PNG_CFLAGS) \
	$(ZLIB_CFLAGS) $(HWLOC_CFLAGS) $(CMOCKA_CFLAGS) $(SLURM_CPPFLAGS)
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS)

noinst_LTLIBRARIES = libcommon.la libaffinity.la libtuning.la

libcommon_la_SOURCES = \
	common/elf_image.c common/elf_image.h \
	common/error.c common/error.h common/file.c common/file.h common/list.h \
	common/text.c common/text.h common/thread.h common/variables.h common/words.c common/words.h

libaffinity_la_SOURCES = \
	affinity/bind/cpuset.c affinity/bind/cpuset.h affinity/bind/environment.c \
	affinity/bind/environment.h affinity/bind/gpu_variables.c affinity/bind/gpu_variables.h \
	affinity/bind/nic_variables.c affinity/bind/nic_variables.h affinity/bind/openmp.c \
	affinity/bind/openmp.h affinity/bind/process.c affinity/bind/process.h \
	affinity/bind/changes.c affinity/bind/changes.h affinity/bind/torch.c affinity/bind/torch.h \
	affinity/bind/drop_in.c affinity/bind/drop_in.h affinity/bind/libraries.c \
	affinity/bind/libraries.h affinity/bind/record.c affinity/bind/record.h affinity/bounds.h \
	affinity/layout/by_hand.c affinity/layout/by_hand.h affinity/layout/capacity.c \
	affinity/layout/capacity.h affinity/layout/cohort.c affinity/layout/cohort.h \
	affinity/layout/counters.c affinity/layout/counters.h affinity/layout/deal.c \
	affinity/layout/deal.h affinity/layout/engine.c affinity/layout/engine.h \
	affinity/layout/gpu_cores.c affinity/layout/gpu_cores.h affinity/layout/gpu_map.c \
	affinity/layout/gpu_map.h affinity/layout/gpu_pools.c affinity/layout/gpu_pools.h \
	affinity/layout/groups.c affinity/layout/groups.h affinity/layout/layout.c \
	affinity/layout/layout.h affinity/layout/leftover.c affinity/layout/leftover.h \
	affinity/layout/level_map.c affinity/layout/level_map.h affinity/layout/location.c \
	affinity/layout/location.h affinity/layout/order.c affinity/layout/order.h \
	affinity/layout/refusal.c affinity/layout/refusal.h affinity/layout/resources.c \
	affinity/layout/resources.h \
	affinity/layout/blocks.c affinity/layout/blocks.h affinity/layout/devices.c affinity/layout/devices.h \
	affinity/layout/even_map.c affinity/layout/even_map.h affinity/layout/nics.c affinity/layout/nics.h \
	affinity/layout/part.c affinity/layout/part.h affinity/layout/shares.c affinity/layout/shares.h \
	affinity/layout/selection.c \
	affinity/layout/selection.h affinity/layout/srun_pipe.c affinity/layout/srun_pipe.h \
	affinity/layout/sweep.c affinity/layout/sweep.h affinity/machine/cpu_kinds.c \
	affinity/machine/cpu_kinds.h affinity/machine/device.c affinity/machine/device.h \
	affinity/machine/discovery.c affinity/machine/discovery.h affinity/machine/encoding.c \
	affinity/machine/encoding.h affinity/machine/gpu_discovery.c \
	affinity/machine/gpu_discovery.h affinity/machine/isolation.c affinity/machine/kfd.c \
	affinity/machine/kfd.h affinity/machine/machine.c affinity/machine/machine.h \
	affinity/machine/memory.c affinity/machine/memory.h affinity/machine/nic_discovery.c \
	affinity/machine/nic_discovery.h affinity/machine/pci.c affinity/machine/pci.h \
	affinity/machine/sysfs.c affinity/machine/sysfs.h affinity/machine/topology.c \
	affinity/machine/topology.h affinity/machine/visible_gpus.c \
	affinity/machine/visible_gpus.h affinity/report/drawing.c \
	affinity/report/explanation.c affinity/report/open_mpi.c \
	affinity/report/panel.c affinity/report/panel.h affinity/report/report.c \
	affinity/report/report.h affinity/report/scene.c affinity/report/scene.h \
	affinity/report/slurm.c affinity/report/text.c \
	affinity/request/cpulist.c affinity/request/cpulist.h affinity/request/grammar.c \
	affinity/request/grammar.h affinity/request/grid.c affinity/request/grid.h \
	affinity/request/hosts.c affinity/request/hosts.h affinity/request/level.c \
	affinity/request/level.h affinity/request/options.c affinity/request/options.h \
	affinity/request/rankfile.c affinity/request/rankfile.h affinity/request/request.c \
	affinity/request/request.h affinity/request/site.c affinity/request/site.h \
	affinity/request/slots.c affinity/request/slots.h \
	affinity/request/site_syntax.c affinity/request/site_syntax.h \
	affinity/layout/job_pipe.c affinity/layout/job_pipe.h \
	affinity/machine/synthetic.c affinity/machine/synthetic.h
libaffinity_la_LIBADD = libcommon.la $(HWLOC_LIBS) $(INIH_LIBS)

# What only the command needs, so that the plugin links none of these libraries.
libtuning_la_SOURCES = \
	affinity/report/csv.c affinity/report/json.c affinity/report/markup.c \
	affinity/report/markup.h affinity/report/svg.c affinity/traffic/header.c \
	affinity/traffic/header.h affinity/traffic/matrix_market.c affinity/traffic/matrix_market.h \
	affinity/explore/candidates.c affinity/explore/candidates.h affinity/explore/contest.c \
	affinity/explore/contest.h affinity/explore/run.c affinity/explore/run.h \
	affinity/explore/score.c affinity/explore/score.h \
	affinity/explore/verdict.c affinity/traffic/allocate.h affinity/traffic/analysis.c \
	affinity/traffic/analysis.h affinity/traffic/arrange.c affinity/traffic/arrange.h \
	affinity/traffic/files.c affinity/traffic/files.h affinity/traffic/forms.c \
	affinity/traffic/forms.h affinity/traffic/graph.c affinity/traffic/graph.h \
	affinity/traffic/heat_map.c affinity/traffic/heat_map.h affinity/traffic/html.c \
	affinity/traffic/json.c affinity/traffic/network.c affinity/traffic/network.h \
	affinity/traffic/pattern.c affinity/traffic/pattern.h affinity/traffic/sheet.c \
	affinity/traffic/sheet.h affinity/traffic/recognise.c affinity/traffic/recognise.h \
	affinity/traffic/text.c affinity/traffic/tiling.c \
	affinity/traffic/tiling.h affinity/traffic/traffic.c affinity/traffic/traffic.h
libtuning_la_SOURCES += \
	affinity/doctor/advice.c affinity/doctor/advice.h affinity/doctor/census.c \
	affinity/doctor/census.h affinity/doctor/diagnosis.c affinity/doctor/diagnosis.h \
	affinity/doctor/finding.c affinity/doctor/finding.h affinity/doctor/holdings.c \
	affinity/doctor/holdings.h affinity/doctor/html.c affinity/doctor/json.c \
	affinity/doctor/observation.c affinity/doctor/observation.h affinity/doctor/observe.c \
	affinity/doctor/observe.h affinity/doctor/procfs.c affinity/doctor/procfs.h \
	affinity/doctor/rules.c affinity/doctor/rules.h affinity/doctor/rules_crowding.c \
	affinity/doctor/rules_devices.c affinity/doctor/rules_numa.c affinity/doctor/sampling.c \
	affinity/doctor/sampling.h affinity/doctor/simulation.c affinity/doctor/simulation.h \
	affinity/doctor/text.c affinity/doctor/wire.c affinity/doctor/wire.h
libtuning_la_SOURCES += \
	affinity/report/amount.c affinity/report/amount.h \
	affinity/report/cray.c affinity/request/hostlist.c affinity/request/hostlist.h \
	affinity/traffic/arrange_switches.c affinity/traffic/arrange_switches.h \
	affinity/traffic/dumpi.c affinity/traffic/dumpi.h affinity/traffic/dumpi_call.c \
	affinity/traffic/dumpi_call.h affinity/traffic/dumpi_communicators.c \
	affinity/traffic/dumpi_communicators.h affinity/traffic/dumpi_types.c \
	affinity/traffic/dumpi_types.h affinity/traffic/records.c affinity/traffic/records.h \
	affinity/traffic/switches.c affinity/traffic/switches.h affinity/traffic/switches_slurm.c \
	affinity/traffic/timeline.c affinity/traffic/timeline.h affinity/traffic/trace.c \
	affinity/traffic/trace.h affinity/traffic/verdict.c affinity/traffic/verdict.h
libtuning_la_LIBADD = $(METIS_LIBS) $(ZLIB_LIBS) $(CSV_LIBS) $(JANSSON_LIBS) $(PNG_LIBS) \
	-lresolv -lm

bin_PROGRAMS = lama
lama_SOURCES = \
	affinity/cli/arguments.c affinity/cli/arguments.h affinity/cli/check.c \
	affinity/cli/command.h affinity/cli/exec.c affinity/cli/explore.c \
	affinity/cli/cluster.c affinity/cli/cluster.h affinity/cli/describe.c affinity/cli/job.c \
	affinity/cli/job.h affinity/cli/node_types.c affinity/cli/node_types.h \
	affinity/cli/partition.c affinity/cli/partition.h affinity/cli/real_nodes.c \
	affinity/cli/real_nodes.h affinity/cli/slurm_command.c affinity/cli/slurm_command.h \
	affinity/cli/installation.c affinity/cli/installation.h affinity/cli/launcher.c \
	affinity/cli/launcher.h affinity/cli/main.c affinity/cli/nodes.c affinity/cli/nodes.h \
	affinity/cli/order.c affinity/cli/own_host.c affinity/cli/own_host.h \
	affinity/cli/rendezvous.c affinity/cli/rendezvous.h affinity/cli/plan.c \
	affinity/cli/traffic.c
lama_SOURCES += \
	affinity/cli/translate.c affinity/translate/fragments.c affinity/translate/fragments.h \
	affinity/translate/hydra.c affinity/translate/launchers.c affinity/translate/launchers.h \
	affinity/translate/mpirun.c affinity/translate/mpirun.h affinity/translate/mpirun_binding.c \
	affinity/translate/mpirun_options.c affinity/translate/old_job.c \
	affinity/translate/old_job.h affinity/translate/old_line.c affinity/translate/old_line.h \
	affinity/translate/pals.c affinity/translate/remarks.c affinity/translate/remarks.h \
	affinity/translate/search.c affinity/translate/search.h affinity/translate/sets.c \
	affinity/translate/sets.h affinity/translate/srun.c affinity/translate/srun_masks.c \
	affinity/translate/srun_options.c affinity/translate/srun_step.h
lama_SOURCES += \
	affinity/cli/exec_recording.c affinity/cli/exec_recording.h \
	affinity/cli/doctor.c affinity/cli/job_record.c affinity/cli/job_record.h \
	affinity/cli/observer.c affinity/cli/observer.h affinity/cli/watch.c affinity/cli/watch.h
lama_SOURCES += \
	affinity/cli/switch_source.c affinity/cli/switch_source.h affinity/cli/traffic_placement.c \
	affinity/cli/traffic_placement.h
lama_LDADD = libtuning.la libaffinity.la

dist_man_MANS = docs/man/lama.1 docs/man/lama.7 docs/man/lama.conf.5 docs/man/spank_lama.8
dist_doc_DATA = README.md docs/administration.md docs/development.md docs/guide.md \
	docs/cookbook.md docs/devices.md docs/drop-in.md docs/files.md docs/fortran.md docs/internals.md docs/lumi-g.svg docs/mpi.md docs/performance.md docs/placement.md docs/planning.md \
	docs/glossary.md docs/shares.md docs/traffic.md docs/translating.md docs/tutorial.md docs/tutorial-admin.md docs/upgrading.md docs/virtual-ranks.md
dist_doc_DATA += docs/ampi.md docs/collectives.md docs/conformance.md docs/doctor.md docs/processes.md docs/recovery.md docs/tools.md
MOSTLYCLEANFILES =

examplesdir = $(docdir)/examples
dist_examples_DATA = contrib/examples/compare-maps.sbatch contrib/examples/halo.c \
	contrib/examples/hybrid.sbatch contrib/examples/pure-mpi.sbatch contrib/examples/requeue.sbatch

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = contrib/completion/lama

EXTRA_DIST = .clang-format .clang-tidy contrib spank/exports.map tests/bench tests/centre tests/cli \
	tests/cluster tests/common.bash tests/conda.bash tests/fuzz tests/guest tests/mpi tests/old_lines tests/packages tests/project

# Without its .la file, libtool no longer knows what to uninstall.
INSTALL_HOOKS =
LAST_INSTALL_HOOKS =
UNINSTALLED =
install-data-hook: $(INSTALL_HOOKS) $(LAST_INSTALL_HOOKS)
uninstall-hook:
	rm -f $(UNINSTALLED)

if HAVE_SLURM

# The parts of the plugin that call nothing in Slurm, so that unit tests can link them.
noinst_LTLIBRARIES += libadapter.la
libadapter_la_SOURCES = \
	spank/advice.c spank/advice.h spank/choice.c spank/choice.h spank/decide/asked.c \
	spank/decide/asked.h spank/decide/command_line.c spank/decide/command_line.h \
	spank/decide/decide.c spank/decide/decide.h spank/decide/decision.c \
	spank/decide/decision.h spank/decide/distribution.c spank/decide/distribution.h \
	spank/decide/facts.h spank/decide/gpus.c spank/decide/gpus.h spank/decide/inner_step.h \
	spank/decide/invocation.h spank/decide/nodelist.c spank/decide/nodelist.h \
	spank/decide/ordering.c spank/decide/ordering.h spank/decide/permutation.c \
	spank/decide/permutation.h spank/decide/placing.c spank/decide/placing.h \
	spank/decide/probe_step.c spank/decide/probe_step.h spank/decide/rankfile_job.c \
	spank/decide/rankfile_job.h spank/decide/relaunch.c spank/decide/relaunch.h \
	spank/decide/sizing.c spank/decide/sizing.h spank/decide/srun_options.c \
	spank/decide/srun_options.h spank/decide/stand_alone.c spank/decide/stand_alone.h \
	spank/decide/step_size.c spank/decide/step_size.h spank/decide/step_ticket.c \
	spank/decide/step_ticket.h spank/digest.c spank/digest.h spank/gpu_bind.c \
	spank/gpu_bind.h spank/gres.c spank/gres.h spank/survey.c spank/survey.h \
	spank/task_masks.c spank/task_masks.h spank/ticket.c spank/ticket.h \
	spank/het_group.c spank/het_group.h \
	spank/decide/machines.c spank/decide/machines.h \
	spank/decide/description.c spank/decide/description.h spank/decide/invocation.c \
	spank/decide/components.c spank/decide/components.h \
	spank/decide/component_nodes.c spank/decide/component_nodes.h \
	spank/decide/heterogeneous.c spank/decide/heterogeneous.h

slurmdir = $(libdir)/slurm
slurm_LTLIBRARIES = spank_lama.la
spank_lama_la_SOURCES = \
	spank/allocator.c spank/client.c spank/compat.h spank/node/confine.c spank/node/cores.c spank/node/cores.h \
	spank/node/gpus.c spank/node/gpus.h spank/node/placement.c spank/node/placement.h \
	spank/node/step.c spank/node/step.h spank/node/task.c spank/plugin.c spank/plugin.h \
	spank/srun/child.c spank/srun/child.h spank/srun/cluster.c spank/srun/cluster.h \
	spank/srun/internals.c spank/srun/internals.h spank/srun/job.c spank/srun/job.h \
	spank/srun/look_up.c spank/srun/look_up.h spank/srun/node_cache.c spank/srun/node_cache.h \
	spank/srun/node_wait.c spank/srun/node_wait.h spank/srun/order_command.c \
	spank/srun/order_command.h spank/srun/own_job.c spank/srun/own_job.h spank/srun/probe.c \
	spank/srun/probe.h spank/srun/recording.c spank/srun/recording.h spank/srun/srun.c \
	spank/master.c spank/master.h
spank_lama_la_LIBADD = libadapter.la libaffinity.la -ldl
spank_lama_la_LDFLAGS = -module -avoid-version -Wl,--version-script=$(srcdir)/spank/exports.map
EXTRA_spank_lama_la_DEPENDENCIES = spank/exports.map

dist_pkgdata_DATA = contrib/site/lama.conf
pkgdata_DATA = plugstack.conf
CLEANFILES = plugstack.conf

plugstack.conf: contrib/site/plugstack.conf.in Makefile
	$(AM_V_GEN)sed -e 's|@slurmdir[@]|$(slurmdir)|' -e 's|@sysconfdir[@]|$(sysconfdir)|' \
		$(srcdir)/contrib/site/plugstack.conf.in >$@

# Slurm loads the shared object itself, and has no use for libtool's description of it.
INSTALL_HOOKS += finish-plugin
finish-plugin:
	rm -f $(DESTDIR)$(slurmdir)/spank_lama.la

UNINSTALLED += $(DESTDIR)$(slurmdir)/spank_lama.so
endif

include comm/Makefile.am
include comm/abi/Makefile.am
include comm/fortran/Makefile.am
include comm/audit/Makefile.am
include comm/cxx/Makefile.am
include comm/record/Makefile.am
include comm/vrun/Makefile.am
include comm/wrappers/Makefile.am
include tests/unit/Makefile.am
