/* Makes a process a host: it gives the library the functions of struct hosting. */
#ifndef COMM_VRUN_START_H
#define COMM_VRUN_START_H

/* Joins the job, and becomes the service rank. Without --ranks, each process gets one rank. */
void host_start(void);

#endif
