# --save and --plot never destroy a file that holds something else.
. "$(dirname "$0")/lib.sh"

# spares FILE WORDS ARGUMENTS...: the command is refused, and the file is as it was.
spares() {
    cp "$1" .before
    refused 1 "${@:2}"
    holds cmp -s "$1" .before
}
quietly() { tdpredict "$@" >/dev/null; }

quietly control cliff --save cliff.td
spares cliff.td 'holds a learner of cliff' control windy --save cliff.td
for kind in '--hidden 3' '--groups 4' '--method td'; do
    # shellcheck disable=SC2086
    spares cliff.td 'another kind of learner' control cliff $kind --save cliff.td
done
quietly randomwalk --save walk.td
spares walk.td 'a different randomwalk' randomwalk --set states=7 --save walk.td
spares cliff.td 'holds a learner of cliff' randomwalk --load walk.td --save cliff.td
sed '1s/1/9/' cliff.td >future.td
spares future.td 'newer tdpredict' control cliff --save future.td
holds quietly control cliff --method q-learning --episodes 7 --save cliff.td
holds quietly control cliff --episodes 2 --load cliff.td --save ./cliff.td
holds grep -qx 'trained 9' cliff.td
table old.csv A,x,end,1,1
cp old.csv new.csv
quietly old.csv --save renamed.td
spares renamed.td 'holds a learner of old.csv' new.csv --save renamed.td
holds quietly new.csv --load renamed.td --save renamed.td
for _ in 1 2; do holds quietly control cliff --save cliff; done # the name of a built-in problem is no input

# exec keeps the shell's process number, so these are the drafts that a killed run would have left.
holds bash -c 'touch "stale.td.$$.part" "tdpredict-$$-0.part" && exec tdpredict randomwalk --save stale.td >/dev/null'
holds grep -q '^checksum' stale.td
equal "$(find . -name '*.part' -size 0 | wc -l)" 2
rm ./*.part

table problem.svg A,x,end,1,1
echo A,0,B,1 >log.svg
printf 'state,action\nA,x\n' >policy.svg
printf 'state,value\nA,1\n' >values.svg
printf 'input i auto\noutput o 1\nproject i o\n' >net.svg
echo S.TG >map.svg
quietly old.csv --save learner.svg
quietly control tictactoe --episodes 1 --save rival.svg
ln -s problem.svg soft.svg
ln problem.svg hard.svg
mkdir folder
for name in problem.svg soft.svg hard.svg folder/../problem.svg "$PWD/problem.svg"; do
    spares problem.svg 'also the problem' solve problem.svg "--plot=$name"
    spares problem.svg 'also the problem' problem.svg --save "$name"
done
spares log.svg 'also the log' fit log.svg --plot=log.svg
# shellcheck disable=SC2094
spares log.svg 'also standard input' fit - --plot=log.svg <log.svg
spares values.svg 'also the --exact file' fit log.svg --exact values.svg --plot=values.svg
spares learner.svg 'also the --load file' old.csv --load learner.svg --plot=learner.svg
for writer in --plot --save; do
    spares policy.svg 'also the --policy file' old.csv --policy policy.svg $writer=policy.svg
    spares values.svg 'also the --init file' old.csv --init values.svg $writer=values.svg
    spares net.svg 'also the --net file' old.csv --net net.svg $writer=net.svg
    spares map.svg 'also a --set file' trashgrid --set map=map.svg $writer=map.svg
    spares rival.svg 'also the --opponent file' control tictactoe --opponent rival.svg $writer=rival.svg
    spares values.svg 'also the --opponent file' control backgammon --hidden 2 --opponent pubeval:values.svg $writer=values.svg
done
refused 1 'also standard output' randomwalk --save .out

ln -s ../both.png folder/dangling.png
for name in both.png ./both.png folder/dangling.png; do
    refused 1 'also the --save file' randomwalk --save both.png "--plot=$name"
done
holds test ! -e both.png
ln -s loop.png loop.png
refused 1 'loop of links' randomwalk --plot=loop.png

for kind in png svg pdf; do
    echo 'notes on <svg>' >"notes.$kind"
    spares "notes.$kind" "is not a .$kind picture" randomwalk "--plot=notes.$kind"
    for _ in 1 2; do holds tdpredict randomwalk "--plot=curve.$kind"; done
done
cp curve.pdf misnamed.png
spares misnamed.png 'is not a .png picture' randomwalk --plot=misnamed.png
holds tdpredict randomwalk --plot=folder/dangling.png
holds test -L folder/dangling.png -a -s both.png

# A gnuplot that gives up half way.
mkdir broken
printf '#!/bin/sh\ngrep -q plot || exit 0\necho half\nexit 1\n' >broken/gnuplot
chmod +x broken/gnuplot
PATH=$PWD/broken:$PATH spares curve.png 'gnuplot failed' randomwalk --plot=curve.png
equal "$(find . -name '*.part' | wc -l)" 0
