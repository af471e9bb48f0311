#include "spank/decide/decision.h"

#include <stdlib.h>

bool decision_knows(struct decision *decision, const struct facts *facts, enum fact fact)
{
    if (facts->known >> fact & 1)
        return true;
    decision->action = ACTION_LOOK_UP;
    decision->fact = fact;
    return false;
}

bool decision_set_text(struct decision *decision, char *text)
{
    decision->text = text;
    if (text)
        return true;
    decision->action = ACTION_REFUSE;
    return error_no_memory(&decision->error);
}

void decision_set_nodes(struct decision *decision, const struct words *names)
{
    words_add_all(&decision->nodes, names->items);
}

void decision_clear(struct decision *decision)
{
    invocation_clear(&decision->invocation);
    words_clear(&decision->nodes);
    words_clear(&decision->notes);
    words_clear(&decision->warnings);
    free(decision->text);
}
