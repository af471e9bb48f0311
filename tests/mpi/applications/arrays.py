"""Usage: arrays.py write|read. Ranks write columns of an HDF5 file, and read its rows."""
import sys

import h5py
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
whole = numpy.arange(400 * 300, dtype="f8").reshape(400, 300)

if sys.argv[1] == "write":
    with h5py.File("arrays.h5", "w", driver="mpio", comm=world) as file:
        plain = file.create_dataset("plain", whole.shape, "f8")
        chunked = file.create_dataset("chunked", whole.shape, "f8", chunks=(64, 64))
        with plain.collective:
            plain[:, rank::size] = whole[:, rank::size]
        chunked[rank::size, :] = -whole[rank::size, :]
else:
    with h5py.File("arrays.h5", "r", driver="mpio", comm=world) as file:
        rows = slice(rank * 400 // size, (rank + 1) * 400 // size)
        plain = file["plain"]
        with plain.collective:
            got = plain[rows]
        wrong = (got != whole[rows]).sum() + (file["chunked"][rows] != -whole[rows]).sum()
        wrong, total = world.allreduce(wrong), world.allreduce(got.sum())
        if rank == 0:
            print(f"answer: {wrong} wrong, sum {total:.0f}")
