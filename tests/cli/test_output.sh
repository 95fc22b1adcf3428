# Plots, and output that goes wrong.
. "$(dirname "$0")/lib.sh"

# gnuplot must take each script without a warning.
draws() {
    if tdpredict "$@" --format gnuplot 2>/dev/null | gnuplot -e 'set terminal svg size 1400,1800' - >picture.svg 2>warnings &&
        [[ ! -s warnings ]] && grep -q '</svg>' picture.svg; then pass; else fail "$* $(cat warnings)"; fi
}
draws randomwalk --method td,mc --alpha 0.05,0.1
holds grep -q 'mc alpha=0.05' picture.svg
holds grep -q 'RMS error' picture.svg
draws randomwalk --alpha 30,0.1
holds grep -q 'td alpha=0.1' picture.svg
draws randomwalk --alpha 0 --runs 1
draws randomwalk --method sarsa --report values
draws randomwalk --method td,mc --report summary
draws trashgrid --report values
draws solve windy --set kings=1 --optimal --report policy
draws solve cliff --report curve
draws control cliff --report routes
draws play cliff --policy optimal
for preset in $(tdpredict list presets | awk '!/gammon|figure-6.3|figure-9|pdp/ { print $1 }'); do draws reproduce "$preset"; done
draws reproduce pdp-9.1 --runs 2

holds grep -q '\*\*\*' <(tdpredict randomwalk | gnuplot -e "set terminal dumb; set datafile separator ','; plot '-' using 1:2 with lines")
holds grep -q 'RMS error' <(tdpredict randomwalk --plot)
for kind in png:PNG svg:svg pdf:PDF; do
    holds tdpredict randomwalk "--plot=it's.${kind%:*}"
    holds grep -q "${kind#*:}" "it's.${kind%:*}"
done
refused 2 '.png, .svg or .pdf' randomwalk --plot=curve.jpg
refused 2 'write --plot=curve.png' randomwalk --plot curve.png
refused 1 'cannot write' randomwalk --plot=missing/curve.png
ln -s /dev/full full.png
refused 1 'No space left' randomwalk --plot=full.png
holds grep -q 'apt install gnuplot' <(PATH=$BUILD tdpredict randomwalk --plot 2>&1)

for job in randomwalk list 'randomwalk --report steps --episodes 1e9' 'randomwalk --format gnuplot'; do
    # shellcheck disable=SC2086
    timeout 20 tdpredict $job >/dev/full 2>note
    equal "$? $(grep -c 'No space left' note)" '1 1'
done
for job in 'randomwalk --runs 1e10' 'control cliff --episodes 1e9' 'control backgammon --hidden 9 --episodes 1e9'; do
    # shellcheck disable=SC2086
    timeout 20 tdpredict $job | true
    equal "${PIPESTATUS[0]}" 141
done

# The bar appears on a terminal, and only for long work.
on_terminal() { script -qec "timeout --foreground 3 tdpredict $* >/dev/null" /dev/null | grep -c 's left\|working'; }
equal "$(on_terminal randomwalk) $(on_terminal randomwalk --runs 1e10)" '0 1'
