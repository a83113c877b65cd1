#!/bin/bash
# run.sh ASSAY [llama-server|llama-cpp-python|quantised]...
#
# Serves SmolLM2-135M-Instruct on this machine, checks its log-probabilities against transformers,
# and runs a slice of every built-in task into ./results. `quantised` takes two quantisations of it
# through a suite, to card.md and report.html. The servers come from conda-forge and the weights from
# Hugging Face; both are kept in ASSAY_LIVE_CACHE. ASSAY_LIVE_ITEMS is a slice's size.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
assay=$1
shift
[ $# -gt 0 ] || set -- llama-server llama-cpp-python quantised
cache=${ASSAY_LIVE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/assay/live}
items=${ASSAY_LIVE_ITEMS:-2}
data=${ASSAY_REFERENCE_DATA:-}
python=$cache/python/bin/python
gguf=$cache/model.gguf
servers=()

install() { # NAME PACKAGE...
    [ -e "$cache/$1/installed" ] && return
    command -v micromamba >/dev/null || { echo "this needs micromamba on PATH" >&2 && exit 2; }
    micromamba create --yes --quiet --prefix "$cache/$1" --channel conda-forge "${@:2}"
    touch "$cache/$1/installed"
}

prepare_model() {
    install python python=3.11 llama-cpp-python pytorch-cpu 'transformers<5' pip
    [ -e "$gguf" ] && return
    "$python" -m pip install --quiet gguf
    "$python" -c 'import sys, huggingface_hub
huggingface_hub.snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=sys.argv[1],
                                  allow_patterns=["*.json", "model.safetensors"])' "$cache/weights"
    "$python" "$here/to_gguf.py" "$cache/weights" "$gguf"
}

stop_server() { # each that is running
    [ ${#servers[@]} = 0 ] || { kill "${servers[@]}" && wait "${servers[@]}"; } 2>/dev/null || true
    servers=()
}

# One thread is enough for this model. Several spin as they wait for each other, which on a busy
# machine is many times slower.
start_server() { # KIND [OPTION]...; sets url
    local port server log=$cache/server-${#servers[@]}.log
    port=$("$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    case $1 in
    llama-server)
        install llama.cpp 'llama.cpp=*=cpu*'
        set -- "$cache/llama.cpp/bin/llama-server" --model "$gguf" --ctx-size 4096 --threads 1 "${@:2}"
        ;;
    llama-cpp-python)
        set -- "$python" -m llama_cpp.server --model "$gguf" --n_ctx 2048 \
            --n_threads 1 --n_threads_batch 1
        ;;
    *) echo "unknown server '$1': choose llama-server, llama-cpp-python or quantised" >&2 && exit 2 ;;
    esac
    "$@" --host 127.0.0.1 --port "$port" >"$log" 2>&1 &
    server=$!
    servers+=("$server")
    url=http://127.0.0.1:$port/v1
    until "$python" -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])' "$url/models" 2>/dev/null; do
        kill -0 "$server" 2>/dev/null || { tail "$log" >&2 && exit 1; }
        sleep 0.5
    done
}

compare_quantisations() {
    local type file served=()
    install llama.cpp 'llama.cpp=*=cpu*'
    for type in Q8_0 Q4_0; do
        file=$cache/model-$type.gguf
        if [ ! -e "$file" ]; then
            "$cache/llama.cpp/bin/llama-quantize" "$gguf" "$file.part" "$type" 1 >"$cache/quantize.log" 2>&1
            mv "$file.part" "$file"
        fi
        gguf=$file start_server llama-server --alias "SmolLM2-135M-Instruct-$type"
        served+=("SmolLM2-135M-Instruct-$type=$url")
    done
    "$python" "$here/quantised.py" "$assay" "$items" "${served[@]}"
    stop_server
}

# With the reference data at hand, gsm8k finds its items and examples already downloaded.
fill_download_cache() {
    local file
    mkdir -p "$cache/assay"
    for file in "$data"/gsm8k/{test,train}.jsonl; do
        cp -f "$file" "$cache/assay/$(sha256sum <"$file" | cut -c1-64)-${file##*/}"
    done
}

trap stop_server EXIT
unset OPENAI_API_KEY
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
mkdir -p "$cache"
prepare_model
[ -z "$data" ] || fill_download_cache
for kind; do
    echo "== $kind"
    if [ "$kind" = quantised ]; then
        compare_quantisations
        continue
    fi
    start_server "$kind"
    "$python" "$here/check.py" "$assay" "$url" "$cache/weights"
    XDG_CACHE_HOME=$cache "$python" "$here/slices.py" "$assay" "$url" "SmolLM2-135M-Instruct-$kind" "$items"
    stop_server
    if [ "$kind" = llama-server ]; then
        start_server "$kind" --embeddings --pooling mean
        "$python" "$here/embeddings.py" "$assay" "$url" "$cache/weights"
        stop_server
        start_server "$kind" --chat-template-file "$here/tools.jinja"
        "$python" "$here/conversations.py" "$assay" "$url"
        stop_server
    fi
done
"$assay" leaderboard
