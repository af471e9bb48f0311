"""Objects, arrays, a window and a thread, through mpi4py."""
from concurrent.futures import ThreadPoolExecutor

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
following, previous = (rank + 1) % size, (rank - 1) % size


def show(what, value):
    values = world.gather(value)
    if rank == 0:
        print("answer:", what, *values)


show("objects", world.sendrecv({"from": rank}, following, source=previous)["from"])
show("halves", world.Split(rank % 2).allreduce(rank))

numbers = numpy.arange(100_000) * (rank + 1)
world.Iallreduce(MPI.IN_PLACE, numbers).Wait()
show("arrays", numbers[-1 - rank])

window = MPI.Win.Allocate(8, comm=world)
counter = numpy.frombuffer(window, dtype=numpy.int64)
counter[0] = 0
addend = numpy.array([10**rank])
window.Fence()
window.Accumulate(addend, size - 1)
window.Fence()
show("window", counter[0])
window.Free()

with ThreadPoolExecutor() as pool:
    received = pool.submit(world.recv, source=previous)
    world.ssend("x" * rank, following)
    show("thread", len(received.result()))
