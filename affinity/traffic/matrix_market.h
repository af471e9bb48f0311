/* Traffic in the Matrix Market exchange format: a row for each sender, numbered from 1. */
#ifndef AFFINITY_TRAFFIC_MATRIX_MARKET_H
#define AFFINITY_TRAFFIC_MATRIX_MARKET_H

#include "affinity/traffic/traffic.h"

/* Whether the text has the format's banner, perhaps below titles. */
bool matrix_market_has_banner(const char *text);

/* Adds the flows of such a text to empty traffic. Errors name the line. */
bool matrix_market_read(struct traffic *traffic, const char *text, struct error *error);

#endif
