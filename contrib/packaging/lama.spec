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

%prep
%setup -q

%build
%configure --with-slurm --with-metis --without-ucx --without-openmpi --without-mpich
%make_build

%install
%make_install
install -D -m 644 contrib/site/lama.conf %{buildroot}%{_sysconfdir}/slurm/lama.conf

%files
%{_bindir}/lama
%{_datadir}/bash-completion/completions/lama
%doc %{_datadir}/doc/lama
%{_mandir}/man1/*
%{_mandir}/man7/*

%files slurm
%config(noreplace) %{_sysconfdir}/slurm/lama.conf
%{_libdir}/slurm/spank_lama.so
%{_datadir}/lama
%{_mandir}/man5/*
%{_mandir}/man8/*
