"""The tests' loopback hub beside the real huggingface_hub client, and assay beside that client.

The client must list, download and be refused by the loopback hub as it would by the real one. assay
must then choose the same files for an address, and read the cache that the client has written.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

from bench import assay, peer, run

OLD, NEW = "1" * 40, "2" * 40
TOKEN = "hf_madeUpForTests"  # as in tests/support/fake_hub.h
FILES = {
    "test.jsonl": 2,
    "data/test-00000-of-00002.parquet": 3,
    "data/test-00001-of-00002.parquet": 4,
    "data/train-00000-of-00001.parquet": 5,
    "de/test.jsonl": 6,
    "fr/test.jsonl": 7,
    "fr/a b#é/test.jsonl": 8,
}
PATTERNS = ["test.jsonl", "data/test-*", "*/test.jsonl", "**/test.jsonl", "[d]?/*.jsonl"]


def write_hub():
    arrow, parquet = peer("pyarrow"), peer("pyarrow.parquet")
    for name in ("quiz", "gated", "private"):
        for path, count in FILES.items():
            file = Path("hub/lab", name, NEW, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            rows = [{"output": f"{path} {i}", "answer": f"{path} 0"} for i in range(count)]
            if file.suffix == ".parquet":
                parquet.write_table(arrow.Table.from_pylist(rows), file)
            else:
                file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        Path("hub/lab", name, "main").write_text(NEW)
        Path("hub/lab", name, name).touch()
    Path("hub/lab/quiz", OLD).mkdir()
    Path("hub/lab/quiz", OLD, "test.jsonl").write_text('{"output": "a", "answer": "a"}\n')
    Path("hub/lab/quiz/refs/convert").mkdir(parents=True)
    Path("hub/lab/quiz/refs/convert/parquet").write_text(OLD)
    Path("task.yaml").write_text("prompt: '{{output}}'\nmetrics: [exact_match]\n")


def download(client, name, path, **options):
    return Path(client.hf_hub_download(f"lab/{name}", path, repo_type="dataset", **options))


def check_listing(client):
    api = client.HfApi()
    assert api.dataset_info("lab/quiz").sha == NEW
    assert api.dataset_info("lab/quiz", revision="refs/convert/parquet").sha == OLD
    entries = api.list_repo_tree("lab/quiz", repo_type="dataset", recursive=True)
    files = {entry.path: entry for entry in entries if isinstance(entry, client.RepoFile)}
    assert sorted(files) == sorted(FILES)
    for path, entry in files.items():
        stored = Path("hub/lab/quiz", NEW, path)
        url = client.hf_hub_url("lab/quiz", path, repo_type="dataset")
        if entry.lfs:
            ours = hashlib.sha256(stored.read_bytes()).hexdigest()
        else:
            ours = run("git", "hash-object", stored).strip()
        assert (entry.lfs.sha256 if entry.lfs else entry.blob_id) == ours
        assert client.get_hf_file_metadata(url).etag == ours
    print(f"the client lists {len(files)} files, with the hashes of git and hashlib")


def check_refusals(client):
    errors = peer("huggingface_hub.errors")
    refusals = [
        ("gated", "test.jsonl", {}, errors.GatedRepoError),
        ("gated", "test.jsonl", {"token": "hf_other"}, errors.GatedRepoError),
        # It takes a bare 401 for a missing repository only over HTTPS.
        ("private", "test.jsonl", {}, errors.HfHubHTTPError),
        ("absent", "test.jsonl", {"token": TOKEN}, errors.RepositoryNotFoundError),
        ("quiz", "test.jsonl", {"revision": "v9"}, errors.RevisionNotFoundError),
        ("quiz", "absent.jsonl", {}, errors.EntryNotFoundError),
    ]
    for name, path, options, expected in refusals:
        try:
            download(client, name, path, **options)
        except expected:
            continue
        sys.exit(f"the client was not refused {name}/{path}")
    print(f"the client raises the expected error for {len(refusals)} refusals")


def files_read(address, **env):
    """The paths that assay reads for an address, and the number of its items."""
    lines = run(
        "assay", "run", "task.yaml", "--data", address, "--model=m", "--write-batch=-", env=env
    )
    prompts = [json.loads(line)["body"]["messages"][0]["content"] for line in lines.splitlines()]
    return sorted({prompt.rpartition(" ")[0] for prompt in prompts}), len(prompts)


def expected_for(paths):
    return sorted(paths), sum(FILES[path] for path in paths)


def check_patterns(client, **env):
    for pattern in PATTERNS:
        address = f"hf://datasets/lab/quiz/{pattern}"
        paths = [path.split("/", 3)[3] for path in client.HfFileSystem().glob(address)]
        assert paths and files_read(address, **env) == expected_for(paths), pattern
    return len(PATTERNS)


def check_cache(client):
    offline = {"HF_HUB_OFFLINE": "1", "XDG_CACHE_HOME": os.path.abspath("empty")}
    shards = [path for path in FILES if path.startswith("data/test")]
    for path in [*shards, "test.jsonl"]:
        download(client, "gated", path, token=TOKEN)
    assert files_read("hf://datasets/lab/gated/data/test-*", **offline) == expected_for(shards)
    assert assay("score", "hf://datasets/lab/gated/test.jsonl", env=offline)["n"] == 2
    client.snapshot_download("lab/quiz", repo_type="dataset")
    before = run("find", "home", "-printf", "%p %T@\n")
    count = check_patterns(client, **offline)
    assert run("find", "home", "-printf", "%p %T@\n") == before
    print(f"assay reads the client's cache offline for {count + 2} addresses, and leaves it as is")


write_hub()
with subprocess.Popen(["fake-hub", "hub"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hub:
    for variable in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
        del os.environ[variable]
    os.environ |= {
        "HF_ENDPOINT": hub.stdout.readline().decode().strip(),
        "HF_HOME": os.path.abspath("home"),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "XDG_CACHE_HOME": os.path.abspath("cache"),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",  # for pyarrow
        "no_proxy": "127.0.0.1",
    }
    client = peer("huggingface_hub")  # it reads those as it is imported
    check_listing(client)
    check_refusals(client)
    print(f"assay and the client choose the same files for {check_patterns(client)} patterns")
    check_cache(client)
