"""Usage: compare.py LAUNCHER COMMAND TRIALS SEED NODE

Runs seeded lines with a real launcher, on the sandbox's nodes, and holds each task's CPUs against
what `lama plan` makes of the line's translation. NODE describes the nodes, or is 'real'. Prints
what differs and then the counts, and fails if a translation is wrong.
"""
import collections
import json
import os
import random
import subprocess
import sys
import types

import lines

HERE = os.path.dirname(os.path.abspath(__file__))


def run(*words, **variables):
    try:
        return subprocess.run(words, env=os.environ | variables, stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, timeout=float(os.environ.get("LAUNCH_PATIENCE", 10)))
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 124, "", "timed out")


def to_cpus(text):
    ranges = [part.split("-") for part in text.split(",") if part]
    return [cpu for ends in ranges for cpu in range(int(ends[0]), int(ends[-1]) + 1)]


def plan(*options):
    result = run("lama", "plan", "--format=json", *options)
    assert result.returncode == 0, (options, result.stderr)
    return [(rank["node"], to_cpus(rank["cpus"])) for rank in json.loads(result.stdout)["ranks"]]


def find_shape(node, node_options):
    return types.SimpleNamespace(
        node_count=len(run("sinfo", "--noheader", "--Node").stdout.splitlines()),
        cpus=plan(*node_options, "-n1", "--bind=none")[0][1],
        threads_per_core=len(plan(*node_options, "-n1")[0][1]), is_real=node == "real",
        caches=[cache for cache in ("l3cache", "l2cache")
                if run("lama", "plan", *node_options, f"--bind={cache}").returncode == 0])


def launcher_variables(launcher, line, node):
    if node == "real":
        return {"REAL_AFFINITY": "1"}
    if launcher == "srun":
        return {}
    shell, hosts = f"{HERE}/remote-shell", os.path.abspath("hosts")
    variables = {
        "HWLOC_XMLFILE" if os.path.exists(node) else "HWLOC_SYNTHETIC": node, "HWLOC_THISSYSTEM": "1",
        "LD_PRELOAD": os.environ["PRETEND_AFFINITY"], "HYDRA_LAUNCHER": "ssh", "HYDRA_LAUNCHER_EXEC": shell,
        "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_rtc_hwloc_vmhole": "none",
        "OMPI_MCA_plm_rsh_agent": shell, "PRTE_MCA_plm_ssh_agent": shell}
    if "--host" not in line and "-hosts" not in line:
        variables |= dict.fromkeys(
            ["HYDRA_HOST_FILE", "OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"], hosts)
    return variables


def launch(command, line, variables, shape):
    result = run(command, *line, f"{HERE}/report", **variables)
    # Open MPI 5.0's mpirun now and then hangs on a line that it runs the next time.
    if result.returncode == 124 and command != "srun":
        result = run(command, *line, f"{HERE}/report", **variables)
    tasks = sorted((int(words[1]), int(words[2][1:]) - 1, words[3])
                   for words in map(str.split, result.stdout.splitlines()) if words[:1] == ["task"])
    if result.returncode != 0 or not tasks:
        return None, " ".join(result.stderr.replace("--", "").replace("\0", "").split())[:200]
    # A step may be on any of the job's nodes.
    used = sorted({node for _, node, _ in tasks}) if command == "srun" else range(shape.node_count)
    # The kernel would cut a mask down to the job's CPUs.
    return [(used.index(node), [cpu for cpu in shape.cpus if cpus == "unbound" or cpu in to_cpus(cpus)])
            for _, node, cpus in tasks], ""


def translate(launcher, line, node_options, node_count):
    nodes = [*node_options, f"--nodes={node_count}"]
    result = run("lama", "translate", *nodes, f"--launcher={launcher}", "--", "launcher", *line, "app")
    assert result.returncode in (0, 1, 2), (line, result)
    if result.returncode != 0:
        return None, result.stderr.strip()
    options = result.stdout.splitlines()[-1]
    count = next(words[2] for words in map(str.split, result.stdout.splitlines()) if words[:1] == ["srun"])
    return plan(*nodes, count, *options.replace("--lama-", "--").split()), options


def judge(real, ours, answer):
    if real is None:
        return "both refuse" if ours is None else "only the launcher refuses"
    if ours is None:
        return "not modelled" if "not modelled" in answer else "WRONG"
    return "WRONG" if real != ours else "same by rankfile" if "rankfile" in answer else "same by options"


def main(launcher, command, trials, seed, node):
    node_options = [] if node == "real" else ["--node", node]
    shape = find_shape(node, node_options)
    with open("hosts", "w") as hosts:
        hosts.writelines(f"n{number + 1}\n" for number in range(shape.node_count))
    model = "srun-22.05" if launcher == "srun" and " 22.05" in run("srun", "--version").stdout else launcher
    counts = collections.Counter()
    for trial in range(int(trials)):
        line = getattr(lines, launcher.replace("-", "_"))(random.Random(f"{seed} {trial}"), shape)
        real, complaint = launch(command, line, launcher_variables(launcher, line, node), shape)
        node_count = int(line[0][2:]) if launcher == "srun" and line[0].startswith("-N") else shape.node_count
        ours, answer = translate(model, line, node_options, node_count)
        verdict = judge(real, ours, answer)
        counts[verdict] += 1
        if verdict in ("WRONG", "only the launcher refuses"):
            print(f"{verdict}: {' '.join(line)}\n  real: {real or complaint}\n  ours: {ours} {answer}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
    return counts["WRONG"] > 0


sys.exit(main(*sys.argv[1:]))
