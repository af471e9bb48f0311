# contrib/packaging/build rpm defines lama_version and slurm_release.
Name:           lama
Version:        %{lama_version}
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Plan where the ranks of a parallel program run
# The owner has not chosen a licence yet.
License:        LicenseRef-not-yet-chosen
Source0:        lama-%{version}.tar.gz
BuildRequires:  gcc, make, pkgconfig, hwloc-devel, metis-devel, zlib-devel, slurm-devel
BuildRequires:  inih-devel, jansson-devel, libcsv-devel, libpng-devel
BuildRequires:  gcc-c++, gcc-gfortran, ucx-devel, pmix-devel

# The MPI libraries are private, and must not offer themselves to other packages as MPICH's.
%global __provides_exclude_from ^%{_libdir}/lama/
%global __requires_exclude ^libmpi[.]so

%description
The lama command computes the placement of a parallel program's ranks from a
short request, and checks an installation of the Slurm plugin.

%package slurm
Summary:        Slurm plugin that places and binds ranks
Requires:       lama = %{version}-%{release}
Requires:       slurm >= %{slurm_release}, slurm < %{slurm_release}.999

%description slurm
Adds --lama-map and related options to srun, sbatch and salloc. Slurm loads
only plugins that were built for its own release. The plugin is installed
disabled; /usr/share/lama/plugstack.conf says how to enable it.

%package mpi
Summary:        MPI library over UCX and shared memory
Requires:       lama = %{version}-%{release}
# The library opens UCX at run time, where rpm does not see it.
Requires:       ucx
Suggests:       gcc, gcc-c++, gcc-gfortran, mpich, environment(modules)

%description mpi
It has MPICH's binary interface, and lies in a folder of its own, so it
replaces the system's MPI only for programs that ask for it, as with
srun --lama-mpi. It comes with bindings and compiler wrappers for C, C++ and
Fortran, the standard ABI, lama-mpiexec, lama-vrun and a module file.

%prep
%setup -q

%build
%configure --with-slurm --with-metis --with-ucx --without-openmpi --without-mpich
%make_build

%install
%make_install
install -D -m 644 contrib/site/lama.conf %{buildroot}%{_sysconfdir}/slurm/lama.conf

%files
%{_bindir}/lama
%{_datadir}/bash-completion/completions/lama
%doc %{_datadir}/doc/lama
%{_mandir}/man1/lama.1*
%{_mandir}/man7/*

%files mpi
%{_bindir}/lama-mpi*
%{_bindir}/lama-vrun
%{_includedir}/lama
%{_libdir}/lama
%{_libdir}/pkgconfig/lama-mpi*.pc
%{_datadir}/modulefiles/lama-mpi
%{_mandir}/man1/lama-mpi*.1*
%{_mandir}/man1/lama-vrun.1*

%files slurm
%config(noreplace) %{_sysconfdir}/slurm/lama.conf
%{_libdir}/slurm/spank_lama.so
%{_datadir}/lama
%{_mandir}/man5/*
%{_mandir}/man8/*
