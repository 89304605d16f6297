#!/bin/sh
# Install all nine runners in a folder of their own, and run each export inside its runner with no network but loopback.
# Usage: sh tests/runners/all.sh [FOLDER [PYTEST OPTIONS]]. Needs Linux (unshare, ip), uv, and Node 22.22 or later.
set -eu
folder=$(realpath -m "${1:-${TMPDIR:-/tmp}/judgecal-runners}")
[ $# -eq 0 ] || shift
cd "$(dirname "$0")/../.."

uv venv --quiet --allow-existing --python ">=3.11" "$folder/venv"
uv pip install --quiet --python "$folder/venv" --editable . pytest hypothesis \
    inspect-ai pydantic-evals deepeval braintrust langsmith mlflow arize-phoenix-evals
npm install --silent --prefix "$folder" promptfoo

export PATH="$folder/venv/bin:$folder/node_modules/.bin:$PATH" JUDGECAL_ALL_RUNNERS=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec python -m pytest tests/runners "$@"' sh "$@"
