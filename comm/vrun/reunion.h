/* Lets ranks find each other again after some have come to new homes, and before any of them runs.
 */
#ifndef COMM_VRUN_REUNION_H
#define COMM_VRUN_REUNION_H

/* For their messages. */
void reunite_peers(void);

/* For their windows, after the other. A collective of the service ranks. */
void reunite_windows(void);

#endif
