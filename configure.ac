AC_PREREQ([2.69])
AC_INIT([LAMA for Slurm], [0.2.0], [], [lama])
AC_CONFIG_SRCDIR([affinity/layout/layout.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_ARG_VAR([CC_FOR_BUILD], [C compiler for programs that run during the build; by default CC])
: "${CC_FOR_BUILD:=$CC}"
# Only libmpicxx is C++. With CXX=no, libtool does not look at that language.
AC_PROG_CXX
AC_LANG_PUSH([C++])
saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="-std=c++17 $CXXFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <vector>]], [[if constexpr (true) std::vector<int>(1);]])],
  [have_cxx=yes], [have_cxx=no CXX=no])
CXXFLAGS=$saved_CXXFLAGS
AC_LANG_POP
AM_CONDITIONAL([HAVE_CXX], [test "$have_cxx" = yes])
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.8])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6.22])
AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([CSV_LIBS], [-lcsv])],
  [AC_MSG_ERROR([the lama command needs libcsv (Debian: libcsv-dev; EPEL: libcsv-devel)])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat the compiler's warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([WARNING_CXXFLAGS], [$(echo "$WARNING_CFLAGS" | sed 's/ -Wstrict-prototypes//')])

# Slurm has a pkg-config file only from 24.05. The plugin needs just the headers, as the programs
# that load it have the library's symbols.
AC_ARG_WITH([slurm],
  [AS_HELP_STRING([--with-slurm@<:@=PREFIX@:>@],
    [build the plugin, for the Slurm under PREFIX (default: if its headers are found)])],
  [], [with_slurm=auto])
AS_CASE([$with_slurm], [yes|no|auto], [],
  [AS_IF([test -f "$with_slurm/include/slurm/spank.h"], [],
     [AC_MSG_ERROR([--with-slurm: there is no $with_slurm/include/slurm/spank.h])])
   SLURM_CPPFLAGS="-isystem $with_slurm/include"])
have_slurm=no
AS_IF([test "$with_slurm" != no],
  [saved_CPPFLAGS=$CPPFLAGS
   CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS"
   AC_MSG_CHECKING([for the headers of Slurm 22.05 or later])
   AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
     #include <slurm/slurm.h>
     #include <slurm/spank.h>
     #if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(22, 5, 0)
     #error
     #endif]])], [have_slurm=yes])
   AC_MSG_RESULT([$have_slurm])
   AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
     #include <slurm/slurm.h>
     #if SLURM_VERSION_NUMBER >> 8 != SLURM_VERSION_NUM(22, 5, 0) >> 8
     #error another release
     #endif]])],
     [AC_DEFINE([BUILT_FOR_SLURM_22_05], [1], [Which srun lama translate assumes.])])
   CPPFLAGS=$saved_CPPFLAGS])
AS_IF([test "$have_slurm" = no && test "$with_slurm" != no && test "$with_slurm" != auto],
  [AC_MSG_ERROR([--with-slurm needs the headers of Slurm 22.05 or later (Debian: libslurm-dev)])])
AC_SUBST([SLURM_CPPFLAGS])
AM_CONDITIONAL([HAVE_SLURM], [test "$have_slurm" = yes])

AC_ARG_WITH([ucx],
  [AS_HELP_STRING([--with-ucx], [build the MPI library (default: if UCX and PMIx are found)])],
  [], [with_ucx=auto])
have_mpi=no
AS_IF([test "$with_ucx" != no], [PKG_CHECK_MODULES([MPI], [ucx >= 1.13 pmix hwloc], [have_mpi=yes], [:])])
AS_IF([test "$have_mpi" = no && test "$with_ucx" != no && test "$with_ucx" != auto],
  [AC_MSG_ERROR([--with-ucx needs UCX 1.13 or later and PMIx (Debian: libucx-dev, libpmix-dev)])])
# The library loads UCX itself. Its RUNPATH keeps a program's RPATH from choosing the PMIx.
AS_IF([test "$have_mpi" = yes],
  [AC_DEFINE_UNQUOTED([UCX_LIBDIR], ["$($PKG_CONFIG --variable=libdir ucx)"], [Where UCX is.])
   MPI_LIBS="$($PKG_CONFIG --libs pmix hwloc) -ldl -Wl,--enable-new-dtags,-rpath,'\$\$ORIGIN'"])
# Their headers are not ours to be warned about.
MPI_CFLAGS=$(echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem /g')
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])

# glibc has this header for x86 from 2.33 on, which is also when its ld.so learnt --argv0.
have_virtual_ranks=no
AS_IF([test "$have_mpi" = yes && test "$host_cpu" = x86_64],
  [AC_CHECK_HEADER([sys/platform/x86.h], [have_virtual_ranks=yes])])
AM_CONDITIONAL([HAVE_VIRTUAL_RANKS], [test "$have_virtual_ranks" = yes])

# libmpifort is written in C, and reads array sections as gfortran passes them from version 8 on.
AC_ARG_VAR([FC], [gfortran 8 or later, for the modules mpi and mpi_f08; by default gfortran])
: "${FC:=gfortran}"
AC_MSG_CHECKING([whether $FC is gfortran 8 or later])
printf '#if __GFORTRAN__ != 1 || __GNUC__ < 8 || __flang__\n#error\n#endif\nend\n' >conftest.F90
have_fortran=no
AS_IF([$FC -fsyntax-only conftest.F90 >&AS_MESSAGE_LOG_FD 2>&1], [have_fortran=yes])
rm -f conftest.F90
AC_MSG_RESULT([$have_fortran])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])

AC_ARG_WITH([pmi2],
  [AS_HELP_STRING([--with-pmi2], [let it start under PMI-2 too (default: if Slurm's is found)])],
  [], [with_pmi2=auto])
have_pmi2=no
AS_IF([test "$with_pmi2" != no && test "$have_mpi" = yes],
  [AC_CHECK_HEADER([slurm/pmi2.h], [AC_CHECK_LIB([pmi2], [PMI2_Init], [have_pmi2=yes])])])
AS_IF([test "$have_pmi2" = no && test "$with_pmi2" != no && test "$with_pmi2" != auto],
  [AC_MSG_ERROR([--with-pmi2 needs the MPI library and Slurm's libpmi2 (Debian: libpmi2-0-dev)])])
AM_CONDITIONAL([HAVE_PMI2], [test "$have_pmi2" = yes])

AC_ARG_WITH([metis],
  [AS_HELP_STRING([--with-metis], [order ranks by traffic or a grid (default: if METIS is found)])],
  [], [with_metis=auto])
have_metis=no
AS_IF([test "$with_metis" != no],
  [AC_CHECK_HEADER([metis.h], [AC_CHECK_LIB([metis], [METIS_PartGraphRecursive], [have_metis=yes])])])
AS_IF([test "$have_metis" = yes], [AC_DEFINE([HAVE_METIS]) AC_SUBST([METIS_LIBS], [-lmetis])],
  [test "$with_metis" != no && test "$with_metis" != auto],
  [AC_MSG_ERROR([--with-metis needs METIS 5 (Debian: libmetis-dev)])])

# LAMA_RECORDER(NAME, VARIABLE, MODULE): the recorder for another MPI, which pkg-config describes.
AC_DEFUN([LAMA_RECORDER],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [build liblama-record-$1.so (default: if $3.pc is found)])],
     [], [with_$1=auto])
   have_$1=no
   AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])
   # Our own module file puts such a name on PKG_CONFIG_PATH.
   AS_IF([test -n "$($PKG_CONFIG --variable=lama_mpi $3 2>/dev/null)"], [have_$1=no])
   AS_IF([test "$have_$1" = no && test "$with_$1" != no && test "$with_$1" != auto],
     [AC_MSG_ERROR([--with-$1 needs $3.pc on PKG_CONFIG_PATH (Debian: lib$1-dev)])])
   $2_CFLAGS=$(echo " $[]$2_CFLAGS" | sed 's/ -I/ -isystem /g')
   # libtool would take -lmpi for our own libmpi.la.
   $2_LIBS=$(echo " $[]$2_LIBS" | sed 's/ -l/ -Wl,-l/g')
   AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])])
LAMA_RECORDER([openmpi], [OPEN_MPI], [ompi-c])
LAMA_RECORDER([mpich], [MPICH], [mpich])
AM_CONDITIONAL([HAVE_RECORDER], [test "$have_openmpi" = yes || test "$have_mpich" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([$PACKAGE_STRING will be installed under $prefix, with
    the lama command:  yes (METIS: $have_metis)
    the Slurm plugin:  $have_slurm
    the MPI library:   $have_mpi (PMI-2: $have_pmi2, C++: $have_cxx, virtual ranks: $have_virtual_ranks)
    Fortran modules:   $have_fortran
    the recorders:     Open MPI: $have_openmpi, MPICH: $have_mpich
    the unit tests:    $have_cmocka])
