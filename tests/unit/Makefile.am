# Included by the top Makefile.am. `make check` runs these; contrib/check runs all the tests.
if HAVE_CMOCKA
check_LTLIBRARIES = %D%/libsupport.la
%C%_libsupport_la_SOURCES = %D%/support.c %D%/support.h
%C%_libsupport_la_LIBADD = libaffinity.la $(CMOCKA_LIBS)

# What a program links unless it says otherwise.
LDADD = %D%/libsupport.la

check_PROGRAMS = %D%/test_balance %D%/test_board %D%/test_candidates %D%/test_common \
	%D%/test_doctor %D%/test_layout %D%/test_machine %D%/test_properties %D%/test_recovery \
	%D%/test_request %D%/test_site
%C%_test_balance_LDADD = libbalance.la $(LDADD)
%C%_test_recovery_LDADD = libbalance.la $(LDADD)
%C%_test_board_SOURCES = %D%/test_board.c comm/coll/board_plan.c comm/core/locality.c
%C%_test_board_CFLAGS = $(AM_CFLAGS)
%C%_test_doctor_LDADD = libtuning.la $(LDADD)
%C%_test_candidates_LDADD = libtuning.la $(LDADD)

if HAVE_SLURM
check_PROGRAMS += %D%/test_decide %D%/test_srun %D%/test_ticket
%C%_test_decide_LDADD = libadapter.la $(LDADD)
%C%_test_decide_CFLAGS = $(AM_CFLAGS) -Wno-missing-field-initializers
%C%_test_srun_LDADD = libadapter.la $(LDADD)
%C%_test_ticket_LDADD = libadapter.la $(LDADD)
endif

TESTS = $(check_PROGRAMS)
endif
