/* A step that was to record its traffic, and has not, gets a warning when srun ends. */
#ifndef SPANK_SRUN_RECORDING_H
#define SPANK_SRUN_RECORDING_H

/* In the srun that launches the tasks, once it has its ticket. */
void recording_expect(void);

void recording_check(void);

#endif
