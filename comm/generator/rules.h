/* An output may have a file of rules, which say what is peculiar to it. A rule is an entry whose
 * attribute `for` lists shell patterns, with commas between them. */
#ifndef COMM_GENERATOR_RULES_H
#define COMM_GENERATOR_RULES_H

#include "comm/generator/function.h"

/* The first rule with that keyword that has a pattern for the name, or NULL. */
const struct entry *rule_find(const struct entry *entries, const char *keyword, const char *name);

/* The same for a parameter, which a pattern may name by its kind, by its declaration without
 * wildcards, or as FUNCTION.PARAMETER. There, a function's entry stands for all its forms. */
const struct entry *rule_find_for_parameter(const struct entry *entries, const char *keyword,
                                            const struct function *function,
                                            const struct parameter *parameter);

/* Names on stderr each pattern that fits no function and no parameter. */
void rules_report_unused(const struct entry *entries, const char *keyword);

#endif
