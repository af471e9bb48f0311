# Included by the top Makefile.am: what puts our libraries under a program, for --lama-mpi.
if HAVE_MPI
auditdir = $(mpilibdir)
audit_LTLIBRARIES = liblama-audit.la
liblama_audit_la_SOURCES = \
	%D%/audit.c %D%/object.c %D%/object.h %D%/redirect.c %D%/redirect.h %D%/static_tls.c \
	%D%/static_tls.h
liblama_audit_la_LIBADD = libcommon.la -ldl
liblama_audit_la_LDFLAGS = -module -avoid-version -export-symbols-regex '^la_'

INSTALL_HOOKS += finish-audit
finish-audit:
	rm -f $(DESTDIR)$(auditdir)/liblama-audit.la

UNINSTALLED += $(DESTDIR)$(auditdir)/liblama-audit.so
endif
