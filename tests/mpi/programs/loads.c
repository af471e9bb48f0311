/* Traffic from rank 0 to rank 1 that strains one mechanism. The tests read the counters. */
#include "harness.h"

#include <errno.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MEBIBYTE (1 << 20)

static void transfer(unsigned char *bytes, int length, unsigned seed)
{
    if (rank == 0) {
        fill(bytes, (size_t)length, seed);
        MPI_Send(bytes, length, MPI_BYTE, 1, 0, WORLD);
    } else if (rank == 1) {
        MPI_Recv(bytes, length, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(bytes, (size_t)length, seed));
    }
}

static void transfer_five(unsigned char *bytes, int length)
{
    for (unsigned seed = 0; seed < 5; seed++)
        transfer(bytes, length, seed);
}

static void small(void)
{
    unsigned char bytes[1000];

    transfer_five(bytes, sizeof bytes);
}

static void large(void)
{
    unsigned char *bytes = allocate(MEBIBYTE);

    transfer_five(bytes, MEBIBYTE);
    free(bytes);
}

/* Each is followed by a short one, which would overtake it. */
static void medium(void)
{
    enum {
        COUNT = 20,
        LENGTH = 30000
    };
    unsigned char *bytes = allocate(COUNT * LENGTH);
    MPI_Request requests[COUNT];

    for (int i = 0; i < COUNT; i++) {
        int length = i % 2 ? 8 : LENGTH;

        if (rank == 0) {
            fill(bytes + i * LENGTH, (size_t)length, (unsigned)i);
            MPI_Isend(bytes + i * LENGTH, length, MPI_BYTE, 1, 0, WORLD, &requests[i]);
        } else {
            MPI_Recv(bytes, LENGTH, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK(holds(bytes, (size_t)length, (unsigned)i));
        }
    }
    MPI_Waitall(rank == 0 ? COUNT : 0, requests, MPI_STATUSES_IGNORE);
    free(bytes);
}

/* Long messages that are not got whole: one is cancelled, and one is cut short. */
static void long_and_declined(void)
{
    unsigned char *bytes = allocate(MEBIBYTE);
    MPI_Request request;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        fill(bytes, MEBIBYTE, 7);
        MPI_Isend(bytes, MEBIBYTE, MPI_BYTE, 1, 1, WORLD, &request);
        CHECK(cancel(&request));
        MPI_Send(bytes, MEBIBYTE, MPI_BYTE, 1, 0, WORLD);
    } else {
        REFUSED(MPI_Recv(bytes, MEBIBYTE / 2, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_TRUNCATE);
        CHECK(holds(bytes, MEBIBYTE / 2, 7));
    }
    transfer(bytes, MEBIBYTE, 1);
    free(bytes);
}

static void allocated(void)
{
    unsigned char *bytes;

    MPI_Alloc_mem(MEBIBYTE + 1, MPI_INFO_NULL, &bytes);
    transfer_five(bytes + 1, MEBIBYTE);
    MPI_Free_mem(bytes);
}

static void scattered(void)
{
    unsigned char *bytes = allocate(2 * MEBIBYTE);
    MPI_Datatype rows;

    MPI_Type_vector(MEBIBYTE / 256, 256, 512, MPI_BYTE, &rows);
    MPI_Type_commit(&rows);
    for (unsigned row = 0; rank == 0 && row < MEBIBYTE / 256; row++)
        fill(bytes + 512 * row, 256, row);
    if (rank == 0)
        MPI_Send(bytes, 1, rows, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(bytes, MEBIBYTE, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    for (unsigned row = 0; rank == 1 && row < MEBIBYTE / 256; row++)
        CHECK(holds(bytes + 256 * row, 256, row));
    MPI_Type_free(&rows);
    free(bytes);
}

/* A stale registration would move the old pages' bytes. */
static void remapped(void)
{
    void *address = NULL;

    for (unsigned seed = 0; seed < 5; seed++) {
        address = mmap(address, MEBIBYTE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);
        CHECK(address != MAP_FAILED);
        transfer(address, MEBIBYTE, seed);
        munmap(address, MEBIBYTE);
    }
}

static void read_only(void)
{
    unsigned char *bytes =
        mmap(NULL, MEBIBYTE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (rank == 0) {
        fill(bytes, MEBIBYTE, 1);
        mprotect(bytes, MEBIBYTE, PROT_READ);
        MPI_Send(bytes, MEBIBYTE, MPI_BYTE, 1, 0, WORLD);
    } else {
        transfer(bytes, MEBIBYTE, 1);
    }
}

/* From now on, the kernel denies cross-memory access, as a container's filter does. */
static void deny(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                &(struct sock_fprog){COUNT_OF(filter), filter}) == 0);
}

static void denied_later(void)
{
    small();
    MPI_Barrier(WORLD);
    deny();
    large();
}

/* `count` messages, received last first, and only after a barrier that follows them all. */
static void flood_with(int count, int length)
{
    unsigned char *bytes = allocate((size_t)count * (size_t)length);
    MPI_Request *requests = (MPI_Request *)(void *)allocate((size_t)count * sizeof *requests);

    for (int i = 0; rank == 0 && i < count; i++) {
        fill(bytes + (size_t)i * (size_t)length, (size_t)length, (unsigned)i);
        MPI_Isend(bytes + (size_t)i * (size_t)length, length, MPI_BYTE, 1 % size, i, WORLD,
                  &requests[i]);
    }
    if (rank == 1)
        usleep(300000);
    MPI_Barrier(WORLD);

    unsigned char *in = allocate((size_t)length);
    for (int i = count - 1; rank == 1 % size && i >= 0; i--) {
        MPI_Recv(in, length, MPI_BYTE, i % 2 ? 0 : MPI_ANY_SOURCE, i, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(in, (size_t)length, (unsigned)i));
    }
    MPI_Waitall(rank == 0 ? count : 0, requests, MPI_STATUSES_IGNORE);
    free(in);
    free(bytes);
    free(requests);
}

static void flood(void)
{
    flood_with(100000, 64);
}

/* Checks that a rank which waits for a second spends most of it asleep. */
static void idle(void)
{
    clock_t before = clock();

    if (rank == 0)
        sleep(1);
    small();
    CHECK(clock() - before < CLOCKS_PER_SEC / 2);
}

/* Blocks of several sizes come and go, while one stays. */
static void allocated_again(void)
{
    unsigned char *blocks[3] = {NULL};
    int lengths[3] = {0};

    for (unsigned round = 0; round < 30; round++) {
        unsigned which = round < 3 ? round : round % 2 * 2;

        MPI_Free_mem(blocks[which]);
        lengths[which] = 20000 + (int)(round * 77777 % 300000);
        MPI_Alloc_mem(lengths[which], MPI_INFO_NULL, &blocks[which]);
        if (rank == 0)
            fill(blocks[which], lengths[which], which);
        MPI_Bcast(blocks[which], lengths[which], MPI_BYTE, 0, WORLD);
        for (unsigned i = 0; i < 3; i++)
            CHECK(holds(blocks[i], lengths[i], i));
    }
}

static long read_kibibytes(const char *label)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kibibytes = 0;

    while (fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtol(line + strlen(label), NULL, 10);
    fclose(status);
    return kibibytes;
}

/* The receiver maps about as much of the sender's memory as is in use. */
static void allocated_further(void)
{
    unsigned char *own = allocate(MEBIBYTE), *blocks[5];
    long before = read_kibibytes("VmSize:");

    for (unsigned i = 0; i < COUNT_OF(blocks); i++) {
        if (rank == 0)
            MPI_Alloc_mem(20 * MEBIBYTE, MPI_INFO_NULL, &blocks[i]);
        transfer(rank == 0 ? blocks[i] + 19 * MEBIBYTE : own, MEBIBYTE, i);
    }
    transfer(rank == 0 ? blocks[0] : own, MEBIBYTE, 9);
    CHECK(rank == 0 || read_kibibytes("VmSize:") - before < 512 * 1024);
    free(own);
}

/* Rank 0 is in MPI_Finalize long before rank 1 needs it, and has never sent to it. */
static void needed_in_finalize(bool cancels)
{
    enum {
        LENGTH = 1 << 20
    };
    unsigned char *bytes = allocate(LENGTH);
    MPI_Request request;
    MPI_Status status;
    int is_right;

    fill(bytes, LENGTH, rank);
    if (rank == 0 && !cancels) {
        MPI_Buffer_attach(allocate(2 * LENGTH), 2 * LENGTH);
        MPI_Bsend(bytes, LENGTH, MPI_BYTE, 1, 0, WORLD);
    } else if (rank == 1) {
        usleep(300000);
        if (cancels) {
            MPI_Issend(bytes, 1, MPI_BYTE, 0, 0, WORLD, &request);
            MPI_Cancel(&request);
        } else {
            MPI_Irecv(bytes, LENGTH, MPI_BYTE, 0, 0, WORLD, &request);
        }
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &is_right);
        CHECK(cancels ? is_right : holds(bytes, LENGTH, 0));
    }
    free(bytes);
    exit(MPI_Finalize());
}

static void late_cancel(void)
{
    needed_in_finalize(true);
}

static void late_receive(void)
{
    needed_in_finalize(false);
}

static void shared_window_too_large(void)
{
    MPI_Win window;
    void *base;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI_Win_allocate_shared(1 << 20, 1, MPI_INFO_NULL, WORLD, &base, &window) ==
          MPI_ERR_NO_MEM);
}

/* The program takes all the descriptors, before the ranks have connected. */
static void without_descriptors(void)
{
    while (rank == 0 && dup(STDERR_FILENO) >= 0)
        continue;
    small();
}

/* Prints how much more is registered after transfers into 16 buffers that are still mapped. */
static void pinned(void)
{
    large();

    long before = read_kibibytes("VmPin:");
    for (unsigned seed = 0; seed < 16; seed++)
        transfer(allocate(MEBIBYTE), MEBIBYTE, seed);
    if (rank == 1)
        printf("KiB: %ld\n", read_kibibytes("VmPin:") - before);
}

/* The rank, and the CPUs of each thread. */
static void prints_its_threads(void)
{
    glob_t found;
    char line[256];

    CHECK(glob("/proc/self/task/*/status", 0, NULL, &found) == 0);
    printf("threads: %d", rank);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *status = fopen(found.gl_pathv[i], "r");

        while (fgets(line, sizeof line, status))
            if (strncmp(line, "Cpus_allowed_list:", 18) == 0)
                printf(" %s", strtok(line + 18, "\t\n"));
        fclose(status);
    }
    printf("\n");
    globfree(&found);
}

static void huge(void)
{
    const int count = (1 << 29) + 1000; /* of four bytes */
    size_t length = (size_t)count * 4;
    unsigned char *bytes = allocate(length);
    MPI_Status status;

    if (rank == 0) {
        fill(bytes, length, 9);
        MPI_Send(bytes, count, MPI_INT, 1, 0, WORLD);
    } else if (rank == 1) {
        MPI_Recv(bytes, count, MPI_INT, 0, 0, WORLD, &status);
        CHECK(count_of(&status, MPI_INT) == count && count_of(&status, MPI_BYTE) == MPI_UNDEFINED);
        CHECK(holds(bytes, length, 9));
    }
    free(bytes);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(deny),
        CASE(small),
        CASE(large),
        CASE(medium),
        CASE(long_and_declined),
        CASE(allocated),
        CASE(scattered),
        CASE(remapped),
        CASE(read_only),
        CASE(denied_later),
        CASE(flood),
        CASE(idle),
        CASE(huge),
        CASE(late_cancel),
        CASE(late_receive),
        CASE(shared_window_too_large),
        CASE(allocated_again),
        CASE(allocated_further),
        CASE(without_descriptors),
        CASE(pinned),
        CASE(prints_its_threads),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
