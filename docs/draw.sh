#!/usr/bin/env bash
# Draws the pictures in these docs, with the program in build/: docs/draw.sh [PRESET...]
set -euo pipefail
cd "$(dirname "$0")/pictures"
PATH=$PWD/../../build:$PATH
if (($# == 0)); then
    (cd ../../examples && tdpredict fit plays.csv --column state=down,yards:20 --column reward=points \
        --column episode=game,drive --se --plot=../docs/pictures/plays.png)
    # shellcheck disable=SC2046
    set -- $(tdpredict list presets | awk '{ print $1 }')
fi
for preset; do
    seed=()
    [[ $preset != td-gammon ]] || seed=(--seed 1) # networks that games.md reports
    [[ $preset != td-gammon-best ]] || seed=(--seed 2)
    tdpredict reproduce "$preset" "${seed[@]}" "--plot=$preset.png"
done
