#include "comm/record/shares.h"

int own_member(MPI_Comm communicator)
{
    int member;

    PMPI_Comm_rank(communicator, &member);
    return member;
}

static bool is_inter(MPI_Comm communicator)
{
    int answer;

    PMPI_Comm_test_inter(communicator, &answer);
    return answer;
}

bool is_root(int root, MPI_Comm communicator)
{
    return is_inter(communicator) ? root == MPI_ROOT : root == own_member(communicator);
}

bool sends_to(int root, MPI_Comm communicator)
{
    return root >= 0 && !is_root(root, communicator);
}

long long counts_get(struct counts counts, int member)
{
    if (counts.width == 0)
        return counts.each;
    return counts.width == sizeof(int) ? ((const int *)counts.array)[member]
                                       : ((const MPI_Count *)counts.array)[member];
}

static long long add(struct counts counts, int size)
{
    long long sum = counts.each * size;

    for (int member = 0; counts.width > 0 && member < size; member++)
        sum += counts_get(counts, member);
    return sum;
}

long long counts_add_own(struct counts counts, MPI_Comm communicator)
{
    int size;

    PMPI_Comm_size(communicator, &size);
    return add(counts, size);
}

long long counts_add_partners(struct counts counts, MPI_Comm communicator)
{
    int size;

    (is_inter(communicator) ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &size);
    return add(counts, size);
}
