#!/usr/bin/env bash
# What the user does inside the roots of run.sh: user.sh FUNCTION [ARGUMENT...]
set -euo pipefail

# run_examples FOLDER COMMAND...: the tasks of `./dev demo`. An incomplete run fails.
run_examples() {
    local task results
    results=$(mktemp -d)
    for task in "$1"/{summaries,code,support}; do
        "${@:2}" run "$task/task.yaml" --outputs "$task"/outputs/*.jsonl -o "$results" >/dev/null
    done
    "${@:2}" leaderboard -o "$results"
}

use_checkout() {
    cd assay
    ./dev demo
    ./dev test
    ./dev package
}

# try_command PYTHON COMMAND...: it runs the examples, under a Python that matches the pattern, and
# reads Parquet though the python3 on PATH has no pyarrow.
try_command() {
    echo "trying ${*:2}"
    run_examples "$examples" "${@:2}" >/dev/null
    "${@:2}" doctor | grep "^python .* $1"
    XDG_CACHE_HOME=$(mktemp -d) "${@:2}" score pairs.parquet -m exact_match | grep 0.5000
}

try_venv() {
    venv/bin/python - <<'PYTHON'
import assay, pyarrow.parquet, textmetrics

pairs = {"prediction": ["a", "b"], "reference": ["a", "c"]}
assert textmetrics.score(*pairs.values(), "exact_match")["exact_match"]["value"] == 0.5
pyarrow.parquet.write_table(pyarrow.table(pairs), "pairs.parquet")
PYTHON
    try_command "$HOME/venv/" venv/bin/assay
}

use_wheel() {
    python3 -m venv venv
    venv/bin/pip install --quiet /dist/*.whl
    examples=/tasks/examples try_venv
    local page folder
    for page in /pages/*; do
        folder=$(mktemp -d "$HOME/page.XXXXXX")
        cp -r /tasks "$folder/"
        (source venv/bin/activate && cd "$folder" && sh -e "$page")
    done
}

use_tool_installers() {
    local examples=/tasks/examples wheel=(/dist/*.whl)
    python3 -m venv tools
    tools/bin/pip install --quiet pipx uv
    tools/bin/pipx install --quiet "${wheel[0]}"
    try_command /usr/bin/python3 .local/bin/assay
    tools/bin/pipx uninstall --quiet assay-harness
    try_command /usr/bin/python3 tools/bin/pipx run --quiet --spec "${wheel[0]}" assay
    tools/bin/uv tool install --quiet "${wheel[0]}"
    try_command /usr/bin/python3 .local/bin/assay
    tools/bin/uv tool uninstall --quiet assay-harness
    try_command "$HOME/.cache/uv/" tools/bin/uvx --quiet --from "${wheel[0]}" assay
    try_command "$HOME/.cache/uv/" tools/bin/uvx --quiet "${wheel[0]}" # runs `assay-harness`
}

use_git_url() {
    python3 -m venv venv
    local install=(venv/bin/pip install "git+file://$HOME/assay") packages
    if "${install[@]}" &>refusal; then
        echo "it was built without a compiler" >&2 && return 1
    fi
    read -ra packages < <(sed -n 's/.*sudo apt install //p' refusal) || { cat refusal && return 1; }
    echo "installing what pip named: ${packages[*]}"
    sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
        "${packages[@]}" >/dev/null
    "${install[@]}" --quiet
    examples=assay/tasks/examples try_venv
}

"$@"
