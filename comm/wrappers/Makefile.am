# Included by the top Makefile.am.
EXTRA_DIST += %D%/compiler.in %D%/lama-mpi.pc.in %D%/modulefile.in

if HAVE_MPI
bin_PROGRAMS += lama-mpiexec
lama_mpiexec_SOURCES = %D%/hosts.c %D%/hydra.c %D%/launch.c %D%/launch.h %D%/mpiexec.c %D%/srun.c
lama_mpiexec_CPPFLAGS = $(AM_CPPFLAGS)
lama_mpiexec_LDADD = libcommon.la
if HAVE_PMI2
lama_mpiexec_CPPFLAGS += -DHAVE_PMI2
endif

# All three are always there, or a build system would take the missing one from another MPI.
bin_SCRIPTS = lama-mpicc lama-mpicxx lama-mpifort
pkgconfig_DATA = lama-mpi.pc lama-mpi-abi.pc lama-mpi-fort.pc
moduledir = $(datadir)/modulefiles/lama-mpi
module_DATA = modulefiles/$(VERSION)
dist_man_MANS += docs/man/lama-mpicc.1 docs/man/lama-mpicxx.1 docs/man/lama-mpiexec.1 docs/man/lama-mpifort.1
dist_doc_DATA += docs/building.md
MOSTLYCLEANFILES += $(bin_SCRIPTS) $(pkgconfig_DATA) $(module_DATA)

if HAVE_CXX
wrapped_cxx = $(CXX)
else
wrapped_cxx = c++
endif

fill_in = sed -e 's|@CC[@]|$(CC)|' -e 's|@CXX[@]|$(wrapped_cxx)|' -e 's|@FC[@]|$(FC)|' \
	-e 's|@VERSION[@]|$(VERSION)|' -e 's|@bindir[@]|$(bindir)|' -e 's|@pkgconfigdir[@]|$(pkgconfigdir)|' \
	-e 's|@mpilibdir[@]|$(mpilibdir)|g' -e 's|@mpiincludedir[@]|$(mpiincludedir)|'

$(bin_SCRIPTS): %D%/compiler.in Makefile
	$(AM_V_GEN)case $@ in *cc) language=c ;; *cxx) language=c++ ;; *) language=fortran ;; esac; \
	$(fill_in) -e "s|@language[@]|$$language|" $(srcdir)/%D%/compiler.in >$@ && chmod +x $@

$(pkgconfig_DATA): %D%/lama-mpi.pc.in Makefile
	$(AM_V_GEN)interface="MPICH's binary interface" subfolder= libraries=-lmpi; \
	case $@ in \
	*-abi.pc) interface='the standard ABI' subfolder=/abi libraries=-lmpi_abi ;; \
	*-fort.pc) libraries='-lmpifort -lmpi' ;; \
	esac; \
	$(fill_in) -e "s|@interface[@]|$$interface|" -e "s|@subfolder[@]|$$subfolder|" \
		-e "s|@libraries[@]|$$libraries|" $(srcdir)/%D%/lama-mpi.pc.in >$@

$(module_DATA): %D%/modulefile.in Makefile
	$(AM_V_GEN)$(MKDIR_P) modulefiles && $(fill_in) $(srcdir)/%D%/modulefile.in >$@

# Links make the library's folder look like the prefix of any MPI, for MPI_HOME. Before 1.6, Meson
# asks pkg-config for Open MPI's names before it looks at PATH.
mpihome = $(DESTDIR)$(mpilibdir)
LAST_INSTALL_HOOKS += link-mpi-home
link-mpi-home: $(INSTALL_HOOKS)
	$(MKDIR_P) $(mpihome)/bin $(mpihome)/lib/pkgconfig
	link() { target=$$1; shift; for name; do ln -sfnr $(DESTDIR)$$target $(mpihome)/$$name || exit; done; }; \
	link $(mpiincludedir) include; \
	link $(bindir)/lama-mpicc bin/mpicc; \
	link $(bindir)/lama-mpicxx bin/mpicxx bin/mpic++ bin/mpiCC; \
	link $(bindir)/lama-mpifort bin/mpifort bin/mpif90 bin/mpif77; \
	link $(bindir)/lama-mpiexec bin/mpiexec bin/mpirun; \
	for module in mpi mpi-c mpi-cxx ompi-c ompi-cxx; do link $(pkgconfigdir)/lama-mpi.pc lib/pkgconfig/$$module.pc; done; \
	for module in mpi-fort ompi-fort; do link $(pkgconfigdir)/lama-mpi-fort.pc lib/pkgconfig/$$module.pc; done
	cd $(mpihome)/lib && ln -sf ../libmpi*.so* .

UNINSTALLED += $(mpihome)/bin/mpi* $(mpihome)/include $(mpihome)/lib/libmpi* $(mpihome)/lib/pkgconfig/*mpi*.pc
endif
