/* All that `lama doctor` says, and its three forms. */
#ifndef AFFINITY_DOCTOR_DIAGNOSIS_H
#define AFFINITY_DOCTOR_DIAGNOSIS_H

#include "affinity/doctor/advice.h"
#include "affinity/report/report.h"
#include "affinity/report/scene.h"

#define NO_CURE "No layout of these ranks on these CPUs cures it."
#define THREADS_LEGEND                                                                             \
    "Cores: 4 has a thread of rank 4, 4+3 has three more threads too, . is idle, x is not "        \
    "allowed."

struct diagnosis {
    const char *title; /* foreign text in it is quoted */
    const struct observations *observed;
    struct findings *findings; /* of each node */
    unsigned *models;          /* for each node, the first that is like it */
    unsigned finding_count;    /* on the models */
    struct advice advice;
    char *options; /* of the advice */
    struct words notes;
};

struct diagnosis diagnosis_make(const char *title, const struct observations *observed);
void diagnosis_clear(struct diagnosis *diagnosis);

/* The options that cure a kind of finding, or "" if none do. */
const char *diagnosis_cure(const struct diagnosis *diagnosis, enum finding_kind kind);

/* The numbers of the ranks of a node's finding. The caller frees the set. */
hwloc_bitmap_t diagnosis_list_ranks(const struct diagnosis *diagnosis, unsigned node,
                                    enum finding_kind kind);

/* As in "n1 and 3 more nodes like it". */
struct quoted diagnosis_name_nodes(const struct diagnosis *diagnosis, unsigned model);

/* A picture of a node, with each busy thread where it was last seen. Clear the scene afterwards. */
struct scene diagnosis_make_scene(const struct diagnosis *diagnosis, unsigned node);

/* Each takes only the stream, and what it says of the terminal, from the report. */
void diagnosis_write_text(const struct diagnosis *diagnosis, const struct report *report);
void diagnosis_write_json(const struct diagnosis *diagnosis, const struct report *report);
void diagnosis_write_html(const struct diagnosis *diagnosis, const struct report *report);

/* The parts of the text that the page has too. */
void diagnosis_write_summary(FILE *stream, const struct diagnosis *diagnosis);
void diagnosis_write_threads(FILE *stream, const struct observation *node);

#endif
