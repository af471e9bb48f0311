/* The grammar of each option's value. A parser stores its result in the request. Its error gives
 * the cause and the way out; the caller adds the option's name. */
#ifndef AFFINITY_REQUEST_GRAMMAR_H
#define AFFINITY_REQUEST_GRAMMAR_H

#include "affinity/request/request.h"
#include "common/error.h"

typedef bool grammar_parser(const char *text, struct request *request, struct error *error);

grammar_parser grammar_parse_map;
grammar_parser grammar_parse_mppr;
grammar_parser grammar_parse_bind;
grammar_parser grammar_parse_order;
grammar_parser grammar_parse_oversubscribe;
grammar_parser grammar_parse_report;
grammar_parser grammar_parse_smt;
grammar_parser grammar_parse_cpus;
grammar_parser grammar_parse_spare;
grammar_parser grammar_parse_part;
grammar_parser grammar_parse_membind;
grammar_parser grammar_parse_gpu;
grammar_parser grammar_parse_nic;
grammar_parser grammar_parse_omp;
grammar_parser grammar_parse_torch;
grammar_parser grammar_parse_mpi;
grammar_parser grammar_parse_record;
grammar_parser grammar_parse_timeline;
grammar_parser grammar_parse_rankfile;
grammar_parser grammar_parse_grid;
grammar_parser grammar_parse_traffic;

/* "yes" or "no". */
bool grammar_parse_switch(const char *text, bool *on, struct error *error);

#endif
