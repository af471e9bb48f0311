#include "comm/io/worker.h"

#include "common/thread.h"

#include <stdlib.h>

struct worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t news;
    struct list jobs;
    bool must_stop;
};

/* NULL at the end. */
static struct worker_job *await_job(struct worker *worker)
{
    struct worker_job *job = NULL;

    pthread_mutex_lock(&worker->lock);
    while (list_is_empty(&worker->jobs) && !worker->must_stop)
        pthread_cond_wait(&worker->news, &worker->lock);
    if (!list_is_empty(&worker->jobs))
        job = OWNER_OF(list_take_first(&worker->jobs), struct worker_job, node);
    pthread_mutex_unlock(&worker->lock);
    return job;
}

static void *work(void *worker)
{
    for (struct worker_job *job; (job = await_job(worker));) {
        independent_access(job->access);
        atomic_store(&job->is_done, true);
    }
    return NULL;
}

struct worker *worker_start(void)
{
    struct worker *worker = malloc(sizeof *worker);

    if (!worker)
        return NULL;
    *worker = (struct worker){.lock = PTHREAD_MUTEX_INITIALIZER, .news = PTHREAD_COND_INITIALIZER};
    list_init(&worker->jobs);
    if (thread_start(&worker->thread, work, worker))
        return worker;
    free(worker);
    return NULL;
}

void worker_give(struct worker *worker, struct worker_job *job)
{
    pthread_mutex_lock(&worker->lock);
    list_append(&worker->jobs, &job->node);
    pthread_cond_signal(&worker->news);
    pthread_mutex_unlock(&worker->lock);
}

void worker_stop(struct worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->must_stop = true;
    pthread_cond_signal(&worker->news);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    free(worker);
}
