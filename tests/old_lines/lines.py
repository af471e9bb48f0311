"""Seeded command lines for each launcher. `shape` has the nodes' number and their CPUs."""


def maybe(random, chance, *words):
    return list(words) if random.random() < chance else []


def some_cpus(random, shape):
    return sorted(random.sample(shape.cpus, random.randint(1, min(4, len(shape.cpus)))))


def cpu_bind(random, shape):
    def entries(make):
        return ",".join(make() + random.choice(["", "", "", "*2"]) for _ in range(random.randint(1, 5)))

    kind = random.random()
    if kind < 0.12:
        return "map_cpu:" + entries(lambda: str(random.choice(shape.cpus)))
    if kind < 0.24:
        return "mask_cpu:" + entries(lambda: hex(sum(1 << cpu for cpu in some_cpus(random, shape))))
    # Slurm asks the kernel for NUMA nodes, which only the guest has.
    if kind < 0.6 and shape.is_real:
        return random.choice(["ldoms", "ldoms", "rank_ldom", "map_ldom:" + entries(lambda: random.choice("012")),
                              "mask_ldom:" + entries(lambda: random.choice("123"))])
    return random.choice(["cores", "cores", "cores", "threads", "threads", "sockets", "none", "quiet"])


def srun(random, shape):
    nodes = random.randint(1, shape.node_count)
    width = random.choice([0, 0, 1, 2, 2, 3, 4, 4, 6, 8])
    room = max(1, len(shape.cpus) // max(width, 1))
    per_node = random.choice([room, max(1, room // 2), min(2, room), random.randint(1, room)])
    size = random.choice([[f"-n{nodes * per_node}"], [f"--ntasks-per-node={per_node}"],
                          ["-n", str(random.randint(nodes, nodes * per_node))],
                          [f"-n{random.randint(nodes, nodes * per_node)}", f"--ntasks-per-node={per_node}"]])
    # Without -N, a step has the job's nodes.
    size = maybe(random, 0.5 if nodes == shape.node_count else 1, f"-N{nodes}") + size
    distribution = random.choice([
        random.choice(["block", "cyclic", "*"]) + random.choice(["", ":block", ":cyclic", ":fcyclic", ":block:block"])
        + random.choice(["", "", "", "", ",Pack"]), "block:block", f"plane={random.randint(1, 4)}"])
    binding = cpu_bind(random, shape)
    # srun refuses most lists in a step that has only some cores.
    if ":" in binding or binding == "rank_ldom":
        return [*size, *maybe(random, 0.5, "-m", distribution), f"--cpu-bind={binding}"]
    return [*size, *maybe(random, width > 0, f"-c{width}"),
            *maybe(random, 0.6, "-m", distribution), *maybe(random, 0.6, f"--cpu-bind={binding}"),
            *maybe(random, 0.3, "--hint=" + random.choice(["nomultithread"] * 3 + ["multithread", "compute_bound", "memory_bound"])),
            *maybe(random, 0.15, f"--threads-per-core={random.randint(1, shape.threads_per_core)}"),
            *maybe(random, 0.08, f"--ntasks-per-core={random.randint(1, 2)}"),
            *maybe(random, 0.08, f"--ntasks-per-socket={random.randint(1, 4)}"),
            *maybe(random, 0.1, "--exact"), *maybe(random, 0.05, "--overcommit")]


def rank_count(random, shape):
    cores = shape.node_count * len(shape.cpus) // shape.threads_per_core
    return str(random.choice([random.randint(1, 4), random.randint(1, cores), random.randint(1, cores),
                              random.randint(1, cores + 4)]))


def hosts(random, shape):
    return ",".join(f"n{node + 1}:{random.randint(1, 6)}" for node in range(shape.node_count))


def openmpi(random, shape):
    levels = ["hwthread", "core", "socket", "socket", "numa", *shape.caches]
    mapping = random.choice([random.choice(levels), random.choice(levels + ["slot", "node"] * 3),
                             f"ppr:{random.randint(1, 4)}:{random.choice(levels + ['node'] * 3)}"])
    modifiers = maybe(random, 0.3, f"PE={random.randint(1, 3)}") + maybe(random, 0.12, "span")
    ranking = random.choice(["slot", "node", random.choice(levels) + random.choice(["", ":span", ":fill"])])
    binding = random.choice(levels + ["core"] * 4 + ["none"]) + random.choice([""] * 6 + [":overload-allowed"])
    return [*maybe(random, 0.9, "-np", rank_count(random, shape)),
            *(maybe(random, 0.85, "--map-by", mapping + (":" if modifiers else "") + ",".join(modifiers))),
            *maybe(random, 0.35, "--rank-by", ranking), *maybe(random, 0.6, "--bind-to", binding),
            *maybe(random, 0.08, random.choice(["-N", "--npersocket"]), str(random.randint(1, 4))),
            *maybe(random, 0.1, "--host", hosts(random, shape)),
            *maybe(random, 0.1, "--use-hwthread-cpus"), *maybe(random, 0.12, "--oversubscribe")]


def openmpi_5(random, shape):
    levels = ["package", "numa", *shape.caches, "core"]
    level = random.choice(levels + ["socket", "node", "node"])
    mapping = random.choice([level, level, "slot", f"ppr:{random.randint(1, 3)}:{level}"])
    width = random.choice([0, 0, 0, 1, 2, 2, 3] if level != "core" else [0])
    inside = levels[levels.index(level) if level in levels else 0:] + ["core", "core", "none"]
    ranks = max(1, int(rank_count(random, shape)) // random.randint(1, 2) // max(width, 1))
    return [*maybe(random, 0.85, "-np", str(ranks)),
            "--map-by", ":".join([mapping, *maybe(random, width > 0, f"PE={width}"), *maybe(random, 0.1, "HWTCPUS")]),
            *maybe(random, 0.35, "--rank-by", random.choice(["slot", "node", "fill", "span"])),
            *maybe(random, 0.5 if width > 1 else 1, "--bind-to", "core" if width else random.choice(inside)),
            *maybe(random, 0.1, "--host", hosts(random, shape)), *maybe(random, 0.05, "--use-hwthread-cpus")]


def hydra(random, shape):
    def width():
        level = random.choice(["hwthread", "core", "core", "socket", "numa", "machine", *shape.caches])
        return level + random.choice(["", "", "", ":2", ":2", ":3", ":4"] if level in ("hwthread", "core") else [""] * 5 + [":2"])

    user = "user:" + ",".join("+".join(map(str, some_cpus(random, shape))) for _ in range(random.randint(1, 6)))
    return ["-n", rank_count(random, shape), *maybe(random, 0.6, "-ppn", str(random.randint(1, 8))),
            *maybe(random, 0.2, "-hosts", hosts(random, shape)),
            *maybe(random, 0.95, "-bind-to", random.choice([width()] * 8 + [user, "rr", "none"])),
            *maybe(random, 0.5, "-map-by", width())]
