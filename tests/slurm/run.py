"""Runs slurm/assay-slurm on a real one-node Slurm, with a shard killed, and with sbatch's options.

The cluster lives in network and process namespaces of its own. It has only a loopback interface,
and every daemon ends when this script does. Slurm's node daemon needs root.
"""

import collections
import http.server
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SCRIPT = SOURCE / "slurm/assay-slurm"
ITEMS, SHARDS, KILLED = 60, 3, 1
ANSWERED_BEFORE_KILL = 12

SLURM_CONF = """\
ClusterName=assay-test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
KillWait=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
"""


class Model(http.server.BaseHTTPRequestHandler):
    """Doubles a number, wrongly for multiples of 7. Part of one shard waits for `released`."""

    answered = collections.Counter()
    released = threading.Event()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        item = int(request["messages"][-1]["content"].split()[-1])
        held = item % SHARDS == KILLED and item // SHARDS >= ANSWERED_BEFORE_KILL
        if held and not self.released.is_set():
            self.released.wait()
            return
        self.answered[item] += 1
        message = {"role": "assistant", "content": str(2 * item + (item % 7 == 0))}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wait_for(what, condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            for log in Path().rglob("*.log"):
                print(f"--- {log}\n{log.read_text()[-2000:]}", file=sys.stderr)
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.2)


def start_daemon(*command):
    with open(f"{command[0]}.log", "w") as log:
        subprocess.Popen(command, stdout=log, stderr=log)


def start_cluster(folder):
    run("ip", "link", "set", "lo", "up")
    # With 127.0.0.1 alone, the resolver takes the machine to have no IPv4 at all.
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    run("hostname", "localhost")
    for name in "state", "spool":
        Path(name).mkdir()
    Path("slurm.conf").write_text(SLURM_CONF.format(folder=folder))
    os.environ["SLURM_CONF"] = f"{folder}/slurm.conf"
    run("mungekey", "--create", f"--keyfile={folder}/munge.key")
    files = (f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed"))
    start_daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
    wait_for("munged", Path("munge.socket").exists)
    start_daemon("slurmctld", "-D")
    start_daemon("slurmd", "-D")
    wait_for("the node", lambda: run("sinfo", "--noheader", "--format=%T").strip() == "idle")


def job(identifier):
    words = run("scontrol", "show", "job", "--oneliner", identifier).split()
    return dict(word.split("=", 1) for word in words if "=" in word)


def stored_outputs(folder):
    return sum(len(log.read_text().splitlines()) for log in Path(folder).rglob("outputs.jsonl"))


def write_task():
    rows = (json.dumps({"id": item, "n": item, "answer": str(2 * item)}) for item in range(ITEMS))
    Path("items.jsonl").write_text("\n".join(rows) + "\n")
    task = {"name": "double", "data": "items.jsonl", "prompt": "Double {{n}}"}
    Path("task.json").write_text(json.dumps(task | {"metrics": ["exact_match"]}))


def check_requeue(arguments):
    array, merge = run(SCRIPT, str(SHARDS), "--", *arguments, "--min", "exact_match=0.8").split()

    before_kill = ITEMS - ITEMS // SHARDS + ANSWERED_BEFORE_KILL
    wait_for("one shard to stall", lambda: stored_outputs("results") == before_kill)
    shard = f"{array}_{KILLED}"
    run("scontrol", "requeue", shard)
    wait_for("the shard to die", lambda: job(shard)["JobState"] == "PENDING")
    assert job(merge)["JobState"] == "PENDING", "the merge did not wait for the requeued shard"
    Model.released.set()
    wait_for("the merge", lambda: job(merge)["JobState"] in ("COMPLETED", "FAILED"))
    print(Path(f"results/.slurm/{merge}.log").read_text())
    assert job(merge)["JobState"] == "COMPLETED"
    assert job(shard)["Restarts"] == "1"
    assert Model.answered == dict.fromkeys(range(ITEMS), 1), "an output was asked for twice"
    assert stored_outputs("results/double") == ITEMS

    (entry,) = json.loads(Path("results/leaderboard.json").read_text())["boards"][0]["entries"]
    merged = json.loads(Path(entry["run_dir"], "summary.json").read_text())
    whole = json.loads(run("assay", "run", *arguments, "--results", "unsharded", "--json"))
    assert merged["metrics"] == whole["metrics"] and merged["counts"] == whole["counts"]
    assert abs(entry["value"] - 51 / 60) < 1e-12
    print(
        f"{run('sinfo', '--version').strip()}: shard {KILLED} of {SHARDS} was killed after "
        f"{ANSWERED_BEFORE_KILL} outputs, requeued and resumed. Each of {ITEMS} items was answered "
        "once, and the merged scores equal the unsharded run's."
    )


def check_options(arguments):
    """Each spelling holds four shards behind another job, two at a time, with no environment."""
    first = run("sbatch", "--parsable", "--hold", "--output=/dev/null", "--wrap=true").strip()
    spellings = [
        f"--dependency=afterok:{first} --array=0-3%2 --export=NONE",
        f"--dependency afterok:{first} --array 0,1,2,3%2 --export NIL",
        f"-d afterok:{first} -a 0-3%2 --export=HOME",
        f"-dafterok:{first} -a%2 --export none",
        f"--dep=afterok:{first} --arr=0-3:1%2 --export=NONE",
    ]
    jobs = [
        run(SCRIPT, "4", *options.split(), "--", *arguments, "-o", f"spelling-{number}").split()
        for number, options in enumerate(spellings)
    ]
    for array, merge in jobs:
        assert job(array)["ArrayTaskThrottle"] == "2"
        assert job(array)["Dependency"].startswith(f"afterok:{first}")
        assert job(merge)["Dependency"].startswith(f"afterany:{array}")
        assert "ArrayJobId" not in job(merge), "the merge became an array"
    assert not any(Path().glob("spelling-*/.slurm/*.log")), "a job did not wait"
    run("scontrol", "release", first)
    wait_for("the merges", lambda: not run("squeue", "--noheader"), seconds=240)
    for number, (_, merge) in enumerate(jobs):
        assert job(merge)["JobState"] == "COMPLETED", spellings[number]
        board = json.loads(Path(f"spelling-{number}/leaderboard.json").read_text())["boards"][0]
        assert abs(board["entries"][0]["value"] - 51 / 60) < 1e-12

    gated = [SCRIPT, "2", "--wait", "--", *arguments, "-o", "gated", "--min", "exact_match=0.9"]
    assert subprocess.run(gated, stdout=subprocess.DEVNULL).returncode == 4
    print(f"--dependency, --array and --export work in {len(spellings)} spellings, and --wait too.")


def check(folder):
    start_cluster(folder)
    write_task()
    server = Server(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/v1"
    arguments = ["task.json", "--base-url", address, "--model", "example"]
    check_requeue(arguments)
    check_options(arguments)


def main():
    if sys.argv[1:] != ["--inside"]:
        namespaces = ["--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"]
        # A namespace's first process must reap orphans, or Slurm sees killed jobs linger.
        reaper = ["bash", "-c", '"$@"; exit', "bash"]
        command = ["unshare", *namespaces, *reaper, sys.executable, __file__, "--inside"]
        sys.exit(subprocess.run(command if os.geteuid() == 0 else ["sudo", *command]).returncode)
    os.environ["PATH"] = f"{SOURCE / 'build'}:/usr/sbin:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check(folder)


if __name__ == "__main__":
    main()
