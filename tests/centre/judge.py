"""Usage: judge.py real|pretend NODE.XML LOG
Reads what the script of steps.py has printed, and holds every task's host, rank, affinity, cpuset,
memory policy and GPUs against the plan. Each step must be right, or refused for a true reason.
On pretend nodes, a task's variables stand for what the kernel would say."""
import json
import re
import subprocess
import sys
from collections import Counter

from steps import kind_of

IS_REAL = sys.argv[1] == "real"
HOSTS = ["n1", "n2"]
SITE_DEFAULTS = {"sited": {"map": "socket", "membind": "local"}, "even": {"map": "even", "omp": True, "gpu": "all"}}
SOCKET_OF_GPU = [1, 1, 0, 0]
LACK_OF_ROOM = "no rank fits|cannot share|not fit|would have the same|offers only"


class Fault(Exception):
    pass


def require(condition, text):
    if not condition:
        raise Fault(text)


def numbers(text):
    ranges = [[int(end) for end in item.split("-")] for item in text.split(",") if item]
    return {number for ends in ranges for number in range(ends[0], ends[-1] + 1)}


def sockets(cpus):
    return {cpu // 8 for cpu in cpus}


class Task:
    def __init__(self, line):
        self.fields = dict(word.split("=", 1) for word in line.split()[1:])
        self.rank, self.host = int(self.fields["rank"]), self.fields["host"]
        self.is_placed = bool(self.fields["cpus"])
        self.cpus = numbers(self.fields["affinity" if IS_REAL else "cpus"])
        usable = sorted(numbers(self.fields["usable"]))
        self.seen = [usable[int(index)] for index in self.fields["visible"].split(",") if index]
        self.torch = self.fields["torch"].split("/")
        keeps_all = self.torch[0] and self.fields["gpus"]
        self.gpus = {self.seen[index] for index in numbers(self.fields["gpus"])} if keeps_all else set(self.seen)


class Run:
    """One srun: its tasks, and what Slurm gave its job and its step on each host."""

    def __init__(self, text):
        self.text = text
        self.status = int((re.findall(r"^status (\d+)", text, re.M) or [1])[0])
        self.tasks = sorted(map(Task, re.findall(r"^task .*", text, re.M)), key=lambda t: t.rank)
        self.job_cpus, self.job_gpus, self.step_cpus = {}, {}, {}
        for nodes, cpus, rest in re.findall(r"^job Nodes=n(\S+) CPU_IDs=(\S+)(.*)", text, re.M):
            for number in numbers(nodes.strip("[]")):
                self.job_cpus[f"n{number}"] = numbers(cpus)
                self.job_gpus[f"n{number}"] = numbers("".join(re.findall(r"IDX:([-,\d]*)", rest)))
        for host, picture in re.findall(r"^\[(n\d)\] MCW .*: (\[[][B./]*\])", text, re.M):
            self.step_cpus[host] = {i for i, c in enumerate(re.sub("[^B.]", "", picture)) if c == "B"}
        if IS_REAL:
            self.step_cpus = {task.host: numbers(task.fields["cpuset"]) for task in self.tasks}

    def on(self, host):
        return [task for task in self.tasks if task.host == host]


def has_gpus(step):
    return {"gpus-per-node", "gpus-per-task"} & step["slurm"].keys()


def request_of(step):
    """Our options, with what the site's default and Slurm's options add to them."""
    slurm, request = step["slurm"], dict(step["ours"])
    if "mem-bind" in slurm:
        request.setdefault("membind", "preferred" if "prefer" in slurm["mem-bind"] else "local")
    if step.get("partition") and "cpu-bind" not in slurm:
        request = SITE_DEFAULTS[step["partition"]] | request
        if not has_gpus(step):
            request.pop("gpu", None)
    if "cpus-per-task" in slurm:
        request.setdefault("bind", slurm["cpus-per-task"] + "h")
    if "hint" in slurm:
        request.setdefault("smt", "1")
    return request


def roles_of(request):
    """The ranks and the options of each role."""
    for role in filter(None, request.get("roles", "").split("; ")):
        listed, *options = role.split()
        run, _, stride = listed.partition(":")
        yield sorted(numbers(run))[::int(stride or 1)], options


def role_of(request, task):
    """The request by which a task is placed."""
    own = [options for ranks, options in roles_of(request) if task.rank in ranks]
    return request | dict(option.partition("=")[::2] for options in own for option in options)


def on_one_node(request, tasks):
    """The request for a node alone, whose tasks count from 0."""
    roles = [([str(index) for index, task in enumerate(tasks) if task.rank in ranks], options)
             for ranks, options in roles_of(request)]
    text = "; ".join(" ".join([",".join(ranks), *options]) for ranks, options in roles if ranks)
    return {name: value for name, value in (request | {"roles": text}).items() if value}


def plan_ranks(request, count, allowed, without=()):
    """The ranks as `lama plan` prints them, or None if they do not fit."""
    command = ["lama", "plan", "--format=json", f"-n{count}"]
    for cpus in allowed:
        command += ["--node", sys.argv[2], "--allowed", ",".join(map(str, cpus))]
    command += [f"--{name}={value}" for name, value in request.items()
                if name not in ("omp", "torch", "membind", *without)]
    answer = subprocess.run(command, capture_output=True, text=True)
    require(answer.returncode < 2, answer.stderr)
    return json.loads(answer.stdout)["ranks"] if answer.returncode == 0 else None


def plan(request, count, allowed, without=()):
    """(index of the node, CPUs) for each rank, or None if they do not fit."""
    ranks = plan_ranks(request, count, allowed, ["gpu", "nic", *without])
    return ranks and [(rank["node"], numbers(rank["cpus"])) for rank in ranks]


def maps_by_gpu(request):
    return request.get("map") == "gpu" or "map=gpu" in request.get("roles", "")


def names_gpus(slurm):
    return "gpus-per-task" in slurm or "_gpu:" in slurm.get("gpu-bind", "")


def check_node_cpus(step, request, tasks, allowed):
    found = [task.cpus for task in tasks]
    require(all(cpus <= allowed for cpus in found), f"CPUs beyond the step's {allowed}")
    if maps_by_gpu(request) and names_gpus(step["slurm"]):
        may_share = request.get("bind") == "socket" or "roles" in request
        require(may_share or sum(map(len, found)) == len(set().union(*found)),
                "tasks share CPUs")
        return
    planned = [cpus for _, cpus in plan(on_one_node(request, tasks), len(tasks), [allowed], ["grid"]) or []]
    if "grid" in request:
        found, planned = sorted(map(sorted, found)), sorted(map(sorted, planned))
    require(found == planned, f"{tasks[0].host} has {found}, and the plan {planned}")


def check_short_list(step, request, run, listed):
    """A short map_gpu or mask_gpu makes a node count as so many GPUs as the list has entries."""
    arrange = Counter if "grid" in request else list
    hosts = sorted(HOSTS[rank // listed % len(HOSTS)] for rank in range(step["tasks"]))
    require(arrange(hosts) == arrange(task.host for task in run.tasks), f"the hosts should be {hosts}")


def check_whole_plan(step, request, run):
    # A plan cannot be told how many tasks a node's GPUs serve, nor which GPUs it has.
    if "gpus-per-task" in step["slurm"]:
        return
    listed = len(listed_gpus(step["slurm"].get("gpu-bind", "")))
    if maps_by_gpu(request) and 0 < listed < len(SOCKET_OF_GPU):
        if not {"part", "roles"} & request.keys():
            check_short_list(step, request, run, listed)
        return
    planned = plan(request, step["tasks"], [run.job_cpus[host] for host in HOSTS])
    require(planned, "it ran, though the plan does not fit")
    require([HOSTS[node] for node, _ in planned] == [task.host for task in run.tasks],
            f"the plan has the hosts {[node for node, _ in planned]}")
    if not maps_by_gpu(request) or not names_gpus(step["slurm"]):
        require([cpus for _, cpus in planned] == [task.cpus for task in run.tasks],
                f"the plan has {planned}")


def check_memory(request, task):
    policy = role_of(request, task).get("membind")
    nodes = sockets(task.cpus) if policy else set()
    if IS_REAL:
        mode = {None: "default", "local": "bind", "interleave": "interleave",
                "preferred": "prefer" if len(nodes) == 1 else "local"}[policy]
        found, _, found_nodes = task.fields["policy"].partition(":")
        require(found == mode and (mode == "local" or numbers(found_nodes) == nodes),
                f"rank {task.rank} has the memory policy {task.fields['policy']}")
    require(numbers(task.fields["mems"]) == nodes, f"rank {task.rank} has other LAMA_MEMS")


def listed_gpus(binding):
    items = [item.partition("*") for item in binding.partition("_gpu:")[2].split(",") if item]
    return [int(value, 0) for value, _, repeat in items for _ in range(int(repeat or 1))]


def named_gpus(binding, index):
    values = listed_gpus(binding)
    value = values[index % len(values)]
    return {value} if binding.startswith("map") else {bit for bit in range(4) if value >> bit & 1}


def check_planned_devices(step, request, tasks, allowed):
    """For what our own options choose, which the plan knows unless Slurm names the GPUs."""
    slurm = step["slurm"]
    is_bound = "accel-bind" in slurm or slurm.get("gpu-bind", "none") != "none"
    if names_gpus(slurm) or "grid" in request or (is_bound and {"roles", "part"} & request.keys()):
        require(all(bool(task.fields["nics"]) == ("nic" in request) for task in tasks), "a NIC is missing")
        return
    planned = plan_ranks(on_one_node(request, tasks), len(tasks), [allowed])
    require(planned, "it ran, though the plan lacks devices")
    for task, rank in zip(tasks, planned):
        require(task.fields["nics"] == rank.get("nics", ""), f"rank {task.rank} has other NICs than {rank}")
        require("gpus" not in rank or task.gpus == numbers(rank["gpus"]), f"rank {task.rank} has other GPUs than {rank}")


def check_torch(step, run):
    for task in run.tasks:
        rank, size, local_rank, local_size, *master = task.torch
        peers = run.on(task.host)
        require([rank, size, local_size] == [str(task.rank), str(step["tasks"]), str(len(peers))],
                f"rank {task.rank} has other ranks for torch")
        require(master == [run.tasks[0].host, run.tasks[0].torch[-1]] and master[1], "the ranks do not meet")
        if task.fields["gpus"]:
            require(task.seen[int(local_rank)] in task.gpus, f"rank {task.rank} has the LOCAL_RANK of another GPU")
            require(len(task.seen) >= len(set().union(*(peer.gpus for peer in peers))), "GPUs are hidden")
        elif len(task.seen) in (0, len(SOCKET_OF_GPU)):
            require(local_rank == str(peers.index(task)) or step["slurm"].keys() & {"gpu-bind", "accel-bind"},
                    f"rank {task.rank} has another LOCAL_RANK")
        else:
            require(int(local_rank) < len(task.seen), f"rank {task.rank} has the LOCAL_RANK of no GPU")


def check_gpus(step, main_request, run, host):
    slurm, tasks = step["slurm"], run.on(host)
    binding = "closest" if "accel-bind" in slurm else slurm.get("gpu-bind", "none")
    for index, task in enumerate(tasks):
        request = role_of(main_request, task)
        by_gpu = request.get("map") == "gpu"
        has_several = request.get("gpu") in ("2", "all") or (binding == "closest" and "part" in request)
        if binding == "none" and not by_gpu and "gpu" not in request and "gpus-per-task" not in slurm:
            # Under --gpu-bind=none, Slurm 22.05 itself removes the variables.
            require("gpu-bind" in slurm or task.gpus == run.job_gpus[host], "a task has lost GPUs")
            continue
        own_sockets = {SOCKET_OF_GPU[gpu] for gpu in task.gpus}
        require(task.gpus, f"rank {task.rank} has no GPU")
        # Slurm 22.05 does not bind a node's only task.
        if "_gpu:" in binding and (len(tasks) > 1 or len(task.gpus) < 4):
            require(task.gpus == named_gpus(binding, index), f"rank {task.rank} has other GPUs")
        elif "gpus-per-task" in slurm:
            require(len(task.gpus) == int(slurm["gpus-per-task"]) and
                    not any(task.gpus & other.gpus for other in tasks[:index]),
                    f"rank {task.rank} does not have GPUs of its own")
        elif "_gpu:" not in binding and (binding != "closest" or by_gpu or "gpu" in request):
            require(len(task.gpus) == 1 or has_several, f"rank {task.rank} has several GPUs")

        if names_gpus(slurm) or has_several:
            is_near = own_sockets & sockets(task.cpus)
        else:
            is_near = own_sockets <= sockets(task.cpus)
        # A node warns once, whichever of its roles have far GPUs.
        if by_gpu or (maps_by_gpu(main_request) and f"{host}: warning: rank" in run.text):
            is_excused = f"{host}: warning: rank" in run.text
        else:
            has_near_gpu = sockets(task.cpus) & {SOCKET_OF_GPU[gpu] for other in tasks for gpu in other.gpus}
            is_excused = names_gpus(slurm) and (f"{host}: warning: Slurm's" in run.text or not has_near_gpu)
        require(is_near or is_excused, f"rank {task.rank} has a far GPU")


def check_left_alone(run, control, host):
    for task, plain in zip(run.on(host), control.on(host)):
        for name in ("affinity", "cpuset", "visible") if IS_REAL else ():
            require(name == "visible" and task.is_placed or task.fields[name] == plain.fields[name],
                    f"rank {task.rank} has another {name} than under plain srun")


def default_may_step_aside(step, request, run, control, host):
    slurm, count = step["slurm"], len(run.on(host))
    follows_cpus = {"accel-bind", "gpus-per-task"} & slurm.keys() or \
        re.match("closest|single", slurm.get("gpu-bind", ""))
    return (count == 1 and "cpus-per-task" not in slurm and request["map"] != "even") or (IS_REAL and follows_cpus) or \
        ("default steps aside" in run.text and not plan(request, count, [control.step_cpus[host]]))


def check_host(step, request, run, control, host):
    kind, tasks = kind_of(step), run.on(host)
    if kind == "slurm":
        check_left_alone(run, control, host)
        for task in tasks if step["ours"] else []:
            require(task.is_placed and numbers(task.fields["cpus"]) == task.cpus, "LAMA_CPUS is wrong")
            if "membind" in step["ours"]:
                check_memory(request, task)
        return
    if not step["ours"] and not any(task.is_placed for task in tasks):
        require(default_may_step_aside(step, request, run, control, host), "the default is missing")
        check_left_alone(run, control, host)
        return

    allowed = (run.job_cpus if kind == "plan" else control.step_cpus)[host]
    for task in tasks:
        require(task.is_placed and numbers(task.fields["cpus"]) == task.cpus, "LAMA_CPUS is wrong")
        require(not IS_REAL or not step["ours"] or numbers(task.fields["cpuset"]) == task.cpus,
                f"rank {task.rank} has no cpuset of its own")
        check_memory(request, task)
    check_node_cpus(step, request, tasks, allowed)
    check_planned_devices(step, request, tasks, allowed)
    if has_gpus(step):
        check_gpus(step, request, run, host)


def check_run(step, run, control):
    request = request_of(step)
    require([task.rank for task in run.tasks] == list(range(step["tasks"])), "ranks are missing")
    if kind_of(step) == "plan":
        check_whole_plan(step, request, run)
    else:
        arrange = Counter if "grid" in request else list
        require(arrange(task.host for task in run.tasks) == arrange(task.host for task in control.tasks),
                "the hosts are not those of plain srun")
    for host in HOSTS:
        if run.on(host):
            check_host(step, request, run, control, host)
    if "torch" in request:
        check_torch(step, run)
    for task in (task for task in run.tasks if "omp" in role_of(request, task) and task.is_placed):
        sharers = sum(other.cpus == task.cpus for other in run.on(task.host))
        require(int(task.fields["threads"]) == max(len(task.cpus) // sharers, 1), "other threads")


def check_refusal(step, run, control):
    request = request_of(step)
    if control.status != 0:
        require(re.search("error: |lama: ", run.text) or run.status == control.status, "no message")
        return
    slurm = step["slurm"]
    if "part" in request and re.search("lama: --lama-part divides", run.text):
        require({"gpus-per-task", "exact"} & slurm.keys() or {"distribution", "cpus-per-task"} <= slurm.keys(),
                "the part has all that the job has")
        return
    require(re.search(f"lama: .*({LACK_OF_ROOM})", run.text), "plain srun runs it")
    if names_gpus(step["slurm"]):
        return
    if kind_of(step) == "within":
        fits = all(plan_ranks(on_one_node(request, tasks), len(tasks), [control.step_cpus[host]], ["grid"])
                   for host in HOSTS if (tasks := control.on(host)))
    else:
        whole = step.get("job") is None and "cpus-per-task" not in step["slurm"]
        fits = (step.get("job") or whole) and plan_ranks(
            request, step["tasks"], [range(16) if whole else control.job_cpus[host] for host in HOSTS])
    require(not fits, "it is refused, though the plan fits")


def main():
    log, _, end = open(sys.argv[3]).read().rpartition("\nend ")
    verdicts = Counter()
    for section in re.split("^step ", log, flags=re.M)[1:]:
        head, _, text = section.partition("\n")
        step = json.loads(head)
        run, control = map(Run, (re.split("^control$", text, flags=re.M) + [""])[:2])
        try:
            (check_refusal if run.status else check_run)(step, run, control)
            verdicts["refused" if run.status else "right"] += 1
        except Fault as fault:
            verdicts["wrong"] += 1
            print(f"WRONG: {fault}\n{section}")
    print(", ".join(f"{verdicts[name]} {name}" for name in ("right", "refused", "wrong")))
    return verdicts["wrong"] or verdicts.total() != int(end) or verdicts["right"] < verdicts["refused"]


sys.exit(bool(main()))
