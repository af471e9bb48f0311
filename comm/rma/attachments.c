#include "comm/rma/attachments.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct attachment {
    struct run run;
    size_t place; /* in the array */
};

/* Runs that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct run *first = left;
    const struct run *second = right;

    return ((size_t)first->start >= (size_t)second->start + second->length) -
           ((size_t)second->start >= (size_t)first->start + first->length);
}

static struct attachment *find(const struct attachments *attachments, struct run run)
{
    struct attachment **found = tfind(&run, &attachments->tree, compare);

    return found ? *found : NULL;
}

bool attachments_add(struct process *process, struct attachments *attachments,
                     struct published_attachments *published, struct run run)
{
    if (run.length == 0) {
        attachments->empty_count++;
        return true;
    }
    if (find(attachments, run))
        return false;
    if (published->count == attachments->room) {
        attachments->room = 2 * attachments->room + 8;
        published->runs = reallocarray(published->runs, attachments->room, sizeof run);
    }

    struct attachment *attachment = process_allocate(process, sizeof *attachment);
    *attachment = (struct attachment){run, published->count};
    if (!published->runs || !tsearch(attachment, &attachments->tree, compare))
        process_abort(process, 1, "out of memory in MPI_Win_attach");
    published->runs[published->count++] = run;
    published->version++;
    return true;
}

bool attachments_remove(struct attachments *attachments, struct published_attachments *published,
                        ptrdiff_t start)
{
    struct attachment *attachment = find(attachments, (struct run){start, 1});

    if (!attachment || attachment->run.start != start) {
        bool may_be_empty = attachments->empty_count > 0;

        attachments->empty_count -= may_be_empty;
        return may_be_empty;
    }

    struct run last = published->runs[--published->count];
    published->runs[attachment->place] = last;
    published->version++;
    find(attachments, last)->place = attachment->place;
    tdelete(attachment, &attachments->tree, compare);
    free(attachment);
    return true;
}

bool attachments_hold(const struct attachments *attachments, struct run run)
{
    const struct attachment *attachment = find(attachments, (struct run){run.start, 1});

    return attachment && run_holds(attachment->run, run);
}

void attachments_clear(struct attachments *attachments, struct published_attachments *published)
{
    tdestroy(attachments->tree, free);
    free(published->runs);
}

bool attachments_learn(struct known_attachments *known,
                       const struct published_attachments *published, struct endpoint *endpoint)
{
    if (known->version == published->version)
        return true;

    struct iovec remote = {published->runs, published->count * sizeof(struct run)};
    struct run *runs = malloc(remote.iov_len + 1);
    if (!runs || (endpoint && !endpoint->link->copy_pieces(endpoint, false, runs, &remote, 1))) {
        free(runs);
        return false;
    }
    if (!endpoint)
        memcpy(runs, remote.iov_base, remote.iov_len);
    qsort(runs, published->count, sizeof *runs, compare);
    free(known->runs);
    *known = (struct known_attachments){runs, published->count, published->version};
    return true;
}

bool attachments_known_to_hold(const struct known_attachments *known, struct run run)
{
    const struct run *found = known->count > 0 ? bsearch(&(struct run){run.start, 1}, known->runs,
                                                         known->count, sizeof run, compare)
                                               : NULL;

    return found && run_holds(*found, run);
}
