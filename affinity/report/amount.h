/* Bytes for people to read. */
#ifndef AFFINITY_REPORT_AMOUNT_H
#define AFFINITY_REPORT_AMOUNT_H

/* As in "1.5 GB". */
struct amount {
    char text[32];
};
struct amount amount_of_bytes(double bytes);

#endif
