/* The forms of a traffic file (docs/traffic.md, "Other files"). */
#ifndef AFFINITY_TRAFFIC_FORMS_H
#define AFFINITY_TRAFFIC_FORMS_H

#include "affinity/traffic/traffic.h"

/* Adds the flows of one text to empty traffic, in whichever form it has them. With
 * `adds_collectives`, those of collectives too, where their ranks are known. Errors name the line.
 */
bool forms_read(struct traffic *traffic, const char *text, bool adds_collectives,
                struct error *error);

#endif
