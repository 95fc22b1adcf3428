#!/usr/bin/env bash
# Builds tdpredict and runs the main job, on a machine that may have nothing installed.
set -euo pipefail
cd "$(dirname "$0")/.."
. examples/need.sh
need "${TO_BUILD_AND_PLOT[@]}"

cmake -B build >/dev/null
cmake --build build --parallel "$CORES" --target tdpredict >/dev/null
build/tdpredict randomwalk --alpha 0.1 --episodes 100 | sed -n '1,4p;$p'
build/tdpredict randomwalk --alpha 0.1 --episodes 100 --plot
echo "The program is $PWD/build/tdpredict."
