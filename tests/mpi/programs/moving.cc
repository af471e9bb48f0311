// Static objects, containers, a stream and an exception go through a move and a checkpoint.
#include <ampi.h>

#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

int main(int argc, char **argv)
{
    static std::map<int, std::string> words;
    std::stringstream stream;
    MPI_Info info;
    int rank;
    int total;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Info_create(&info);
    MPI_Info_set(info, "ampi_load_balance", "sync");
    MPI_Info_set(info, "ampi_checkpoint", "to_file=saved");
    words[rank] = std::to_string(1000 * rank);
    stream << 100 * rank << ' ';
    try {
        throw std::runtime_error(std::to_string(11 * rank));
    } catch (const std::exception &caught) {
        AMPI_Migrate(info);
        stream >> total;
        total += std::stoi(caught.what()) + std::stoi(words.begin()->second);
    }
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        std::cout << "total " << total << '\n';
    MPI_Finalize();
}
