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
for preset in $(tdpredict list presets | awk '!/gammon|figure-(5.4|6.3|9|10|12.1[01])|collision|pdp/ { print $1 }'); do draws reproduce "$preset"; done
for preset in figure-10.{2,3} figure-12.{10,11} pdp-9.1; do draws reproduce "$preset" --runs 2; done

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

# ~/.gnuplot changes no picture.
mkdir plain fussy
printf '%s\n' "set datafile separator ','" 'set key autotitle columnhead' 'set logscale y' "set decimalsign ','" \
    'set linetype 1 linewidth 9 dashtype 3' 'set linetype 12 linecolor "red"' "set output 'stray'" >fussy/.gnuplot
for job in 'randomwalk --report values --alpha 0:0.12:0.01' 'solve cliff --optimal'; do
    for home in plain fussy; do
        # shellcheck disable=SC2086
        HOME=$PWD/$home tdpredict $job --plot=$home/plot.svg
        # shellcheck disable=SC2086
        tdpredict $job --format gnuplot | HOME=$PWD/$home gnuplot -e "set terminal svg; set output '$home/script.svg'" -
    done
    holds grep -q '</svg>' plain/script.svg
    holds cmp plain/plot.svg fussy/plot.svg
    holds cmp plain/script.svg fussy/script.svg
done

# Every panel and curve is drawn, or the plot says that it is not.
panels() { tdpredict "$@" --format gnuplot 2>note | grep -c '^\$cells'; }
equal "$(panels solve cliff --at 1,2,3,10)" 5
equal "$(panels control cliff --runs 1 --alpha 0.1:0.5:0.1 --at 1,2)" 10
equal "$(panels trashgrid --runs 1 --at 1,2)" 6 # with and without the trash, at two times and exactly
echo STTTG >three.txt
equal "$(panels solve three.txt --optimal)" 8
holds test ! -s note
equal "$(panels control cliff --runs 1 --at 1:40:1)" 36
holds grep -q "4 of 40 panels are left out, starting with 'sarsa alpha=0.1 episode=37'" note
draws control cliff --runs 1 --at 1:40:1
holds grep -q '4 more panels are left out' picture.svg
draws randomwalk --alpha 0,0.1 --yrange 0:0.2
equal "$(grep -o '>td[^<]*off the plot' picture.svg | sort -u)" '>td alpha=0 (off the plot'

# Names in Latin-1, and long ones in UTF-8, leave an SVG in UTF-8.
long=$(printf '語%.0s' {1..19})
printf 'caf\xe9,0,a%s,0,%s,0,50%%\xed\xa0\x80\xef\xbf\xbf,1\n' "$long" "$(printf '\xfc%.0s' {1..40})" >$'\xe9.txt'
holds tdpredict fit $'\xe9.txt' --plot=names.svg
holds iconv -f UTF-8 -t UTF-16 -o /dev/null names.svg
for name in café é.txt a語語 üü 50%; do holds grep -q "$name" names.svg; done

echo 'a]]>b,1' | tdpredict fit - --plot=names.svg
holds grep -qF 'a]] >b' names.svg

widest() { tr -d '\r\f' | awk '{ if (length > most) most = length } END { print most }'; }
for job in randomwalk 'solve cliff --optimal' 'reproduce example-6.2'; do
    # shellcheck disable=SC2086
    near "$(env -u COLUMNS tdpredict $job --plot | widest)" 75 5
done
near "$(COLUMNS=50 tdpredict randomwalk --plot | widest)" 45 5
near "$(script -qec 'stty cols 60; tdpredict randomwalk --plot' /dev/null </dev/null | widest)" 55 5
