"""Usage: steps.py real|pretend SEED COUNT
Prints a shell script of steps that cross our options with Slurm's, for the cluster of centre.bash.
The first two are always the same. Where Slurm's own choice is the measure, or a step fails, the
script also runs it without our options, as a control. Only pretend nodes have NICs."""
import json
import random
import sys

FIXED = [
    dict(tasks=16, ours={"map": "nbsch", "mppr": "1:c"}, slurm={}),
    dict(tasks=8, ours={"map": "gpu", "membind": "local"},
         slurm={"gpus-per-node": "4", "gpu-bind": "closest"}),
]
CHOOSING_CPUS = {"map", "mppr", "bind", "order", "smt", "grid", "spare", "part", "roles"}


def pick(rng, options, name, chance, *values):
    if rng.random() < chance:
        options[name] = rng.choice(values)


def draw_gpus(rng, slurm, tasks):
    per_task = [str(count) for count in (1, 1, 2) if count * tasks <= 8]
    if per_task and rng.random() < 0.3:
        slurm["gpus-per-task"] = rng.choice(per_task)
        return
    slurm["gpus-per-node"] = "4"
    if rng.random() < 0.15:
        slurm["accel-bind"] = "g"
    else:
        pick(rng, slurm, "gpu-bind", 0.75, "closest", "closest", "single:1", "single:2",
             "map_gpu:2,3,0,1", "map_gpu:3*2,0", "mask_gpu:0xc,0x3", "none")


def draw_roles(rng, tasks, has_gpus):
    ways = ["bind=2c", "map=node bind=hwthread", "map=even bind=1c", "map=socket membind=local", "smt=1 omp"]
    ways += ["map=gpu bind=1c", "gpu=nearest"] * has_gpus
    lists = rng.choice([["0"], [str(tasks - 1)], [f"0-{tasks - 1}:4"], ["1", "0"]])
    return "; ".join(f"{ranks} {rng.choice(ways)}" for ranks in lists)


def draw(rng, has_nics):
    tasks = rng.choice([2, 3, 4, 4, 5, 6, 8, 8, 12, 16])
    job = rng.choice([None, None, "--exclusive", "--exclusive", "--mincpus=12"])
    ours, slurm = {}, {}
    has_gpus = rng.random() < 0.55
    if has_gpus:
        draw_gpus(rng, slurm, tasks)
    # A stand-alone srun of Slurm 22.05 can wait for ever with a -c that is not whole cores.
    widths = [width for width in (1, 2, 2, 3 if job else 2, 4) if width * tasks <= 24]
    pick(rng, slurm, "cpus-per-task", 0.3, *map(str, widths))
    pick(rng, slurm, "mem-bind", 0.2, "local", "prefer,local")
    pick(rng, slurm, "cpu-bind", 0.2, "cores", "threads", "sockets", "none", "map_cpu:1,0,9,8")
    if "cpu-bind" not in slurm and tasks * int(slurm.get("cpus-per-task", 1)) <= 16:
        pick(rng, slurm, "hint", 0.2, "nomultithread")
    pick(rng, slurm, "distribution", 0.2, "block", "cyclic", "block:block", "plane=2")
    pick(rng, slurm, "exact", 0.12, True)

    partition = rng.choice(["sited", "even"]) if rng.random() < 0.25 else None
    if not partition or rng.random() < 0.3:
        maps = ["socket", "core", "node", "nbsch", "scnh", "hwthread", "numa", *["even"] * 4]
        pick(rng, ours, "map", 0.4 if "cpu-bind" in slurm else 0.85, *maps, *["gpu"] * 5 * has_gpus)
        if ours:
            pick(rng, ours, "bind", 0.25, "core", "2c", "hwthread", "socket")
            pick(rng, ours, "smt", 0.15, "1")
            pick(rng, ours, "grid", 0.3, *[f"2x{tasks // 2}" if tasks % 2 == 0 else str(tasks)])
            pick(rng, ours, "spare", 0.12, "1:s", "1:n")
            pick(rng, ours, "part", 0.25 * (tasks <= 8), "0/2", "1/2", "2/4")
            pick(rng, ours, "roles", 0.2 * ("grid" not in ours), draw_roles(rng, tasks, has_gpus))
        if ours and ours["map"] not in ("gpu", "even"):
            pick(rng, ours, "mppr", 0.25, "1:c", "4:s", "8:n")
            pick(rng, ours, "order", 0.15, "sequential")
        pick(rng, ours, "gpu", 0.4 * has_gpus, "nearest", "nearest", "2", "all")
        pick(rng, ours, "nic", 0.2 * has_nics, "nearest", "hsn*,2", "nearest,all")
        pick(rng, ours, "membind", 0.3, "local", "preferred", "interleave")
        pick(rng, ours, "omp", 0.2 if ours else 1, True)
        pick(rng, ours, "torch", 0.2, True)

    return dict(tasks=tasks, ours=ours, slurm=slurm, job=job, partition=partition)


def kind_of(step):
    """Who chooses: 'slurm' the CPUs too, 'within' only the nodes and the step's CPUs, or 'plan'."""
    slurm = step["slurm"]
    if "cpu-bind" in slurm and not CHOOSING_CPUS & step["ours"].keys():
        return "slurm"
    return "within" if "exact" in slurm or "distribution" in slurm or not step["ours"] else "plan"


def words(prefix, options):
    return [f"'{prefix}{name}'" if value is True else f"'{prefix}{name}={value}'"
            for name, value in options.items()]


def script_of(step):
    partition = ["-p" + step["partition"]] if step.get("partition") else []
    srun = ["srun", "-N2", f"-n{step['tasks']}", *words("--", step["slurm"])]
    salloc = []
    if step.get("job"):
        has_gpus = {"gpus-per-node", "gpus-per-task"} & step["slurm"].keys()
        salloc = ["salloc -Q -N2", step["job"], *partition, "--gres=gpu:4" if has_gpus else ""]
    else:
        srun += partition
    main = " ".join([*srun, *words("--lama-", step["ours"])])
    control = " ".join([*srun, "--lama=off --lama-report"])
    needs_control = "false" if kind_of(step) == "plan" else "true"
    return (f"echo 'step {json.dumps(step)}'\n"
            f"{' '.join(salloc)} sh -c \"$both\" - \"{main}\" \"{control}\" {needs_control}\n")


HEAD = """exec 2>&1 </dev/null
both='run() { eval "timeout ${STEP_PATIENCE:-30} $1 observe"; status=$?; echo "status $status"; }
run "$1"; if [ $status != 0 ] || $3; then echo control; run "$2"; fi'
"""

if __name__ == "__main__":
    generator = random.Random(int(sys.argv[2]))
    steps = FIXED + [draw(generator, sys.argv[1] == "pretend") for _ in range(int(sys.argv[3]))]
    print(HEAD + "".join(map(script_of, steps)) + f"echo end {len(steps)}")
