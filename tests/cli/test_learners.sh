# Saving and loading.
. "$(dirname "$0")/lib.sh"

for kind in '' '--hidden 20,10' '--groups 3' '--features --lambda 0.5' '--values afterstate' '--method td'; do
    rm -f any.td
    # shellcheck disable=SC2086
    equal "$(tdpredict control trashgrid --set trash=5 $kind --alpha 0.05 --save any.td --report values | tail -n +2)" \
        "$(tdpredict play trashgrid --load any.td --report values | tail -n +2)"
done
for values in state afterstate; do
    near "$(tdpredict control cliff --method td --values $values --policy greedy --alpha 1 --episodes 300 --runs 1 | column 2 '$1 == 300')" -13
done

# Resuming goes on counting: the mean of the rewards 1 and 3 is 2.
table one.csv A,x,end,1,1
tdpredict one.csv --alpha 1/n --episodes 1 --save mean.td >/dev/null
table one.csv A,x,end,1,3
equal "$(tdpredict one.csv --alpha 1/n --episodes 1 --load mean.td --save mean.td | xargs)" 'episode,td alpha=1/n 1,2 2,1'

# Files in format 1 must always open. The table holds 1/4 and 1/2, and the network 1/16 and 1/8.
table chain.csv A,x,B,1,0 B,x,end,1,1
near "$(tdpredict play chain.csv --load "$ROOT/tests/cli/saved/table-1.td" --report values | column 2)" '0.25 0.5'
near "$(tdpredict play chain.csv --load "$ROOT/tests/cli/saved/network-1.td" --report values | column 2)" '0.515620 0.531209'

# Format 2 holds Double Q's estimates of a reward of 1: 3/4 and 1/2. At alpha 1, either one moves to 1.
table paid.csv A,x,end,1,1
holds grep -qx 'A,x,0.75\|A,x,0.875' <(tdpredict control paid.csv --method double-q --alpha 1 --episodes 1 \
    --load "$ROOT/tests/cli/saved/double-2.td" --save double.td --report values)
near "$(grep -A2 '^vector' double.td | grep -cx 1)" 1
near "$(tdpredict play paid.csv --load "$ROOT/tests/cli/saved/double-2.td" --report values | column 3)" 0.625
# Whichever way the coins fall, both estimates reach the optimal values of a log that repeats.
near "$({ echo state,action,reward,next_state,done; yes $'A,x,0,B,0\nB,x,1,T,1\nB,y,3,T,1' | head -600; } |
    tdpredict fit - --method double-q --alpha 1 --gamma 0.5 | column 3)" '1.5 1 3'
refused 2 'needs numbered actions' control tictactoe --method double-q
refused 2 'a network cannot learn by double-q' control cliff --method double-q --hidden 4

tdpredict control cliff --save cliff.td >/dev/null
refused 2 'go on with --episodes' control cliff --load cliff.td --steps 10
tdpredict control cliff --steps 10 --save steps.td >/dev/null
refused 2 'go on with --steps' control cliff --load steps.td --episodes 10
cp cliff.td good.td
head -c 900 cliff.td >short.td
sed '20s/[1-8]/9/' cliff.td >changed.td
sed '1s/1/9/' cliff.td >future.td
refused 1 'short.td is damaged' play cliff --load short.td
refused 1 'changed.td is damaged' play cliff --load changed.td
refused 1 'newer tdpredict' play cliff --load future.td
refused 1 'one.csv is not a saved learner' play cliff --load one.csv
refused 1 'cliff.td was trained on cliff' play windy --load cliff.td
refused 1 'one.csv' control cliff --save one.csv
refused 1 'cannot save' control cliff --save missing/cliff.td
refused 1 'diverged, so it was not saved' control cliff --alpha 50 --save cliff.td
(ulimit -f 1 && refused 1 'earlier file is unchanged' control cliff --save cliff.td)
holds cmp cliff.td good.td
equal "$(echo ./*.part)" './*.part'

timeout -s INT 2 tdpredict control cliff --episodes 1e11 --save stopped.td 2>note
holds grep -q 'stopped after .* and saved' note
near "$(tdpredict play cliff --load stopped.td --max-steps 1 | column 1)" 100

# Greedy play that loops is cut, and says so.
table stay.csv A,stay,A,1,0 A,go,end,1,-1
tdpredict control stay.csv --max-steps 5 --save stay.td >/dev/null
near "$(tdpredict play stay.csv --load stay.td 2>note | column 5)" 1
holds grep -q '100 of 100 episodes were cut' note

# What no episode can reach is unknown, which is no divergence.
table unvisited.csv A,x,end,1,-1 B,y,end,1,5
unvisited=(unvisited.csv --set start=A --report values)
equal "$(tdpredict control "${unvisited[@]}" --alpha 1 --save unvisited.td 2>&1 | column 3 | xargs)" '-1 nan'
equal "$(tdpredict play "${unvisited[@]}" --load unvisited.td 2>&1 | column 3 | xargs)" '-1 nan'
equal "$(tdpredict control unvisited.csv --set start=A --alpha 1 --report policy | column 2 | xargs)" '-1 nan'
echo 'S.G.' >beyond.txt
known_cells() { tdpredict "$@" --format gnuplot | awk '/^\$cells1/ { on = 1; next } /^END/ { on = 0 } on { print $6 }' | xargs; }
for report in values policy; do equal "$(known_cells control beyond.txt --report $report)" '1 1 0 0'; done

# A constant step keeps no counts. The saved 3, counted as 3 visits, and one reward of 7 average 4.
tdpredict one.csv --alpha 1 --episodes 1 --save constant.td >/dev/null
table one.csv A,x,end,1,7
refused 2 "--alpha '1/(n+K)'" one.csv --load constant.td --alpha 0.1,1/n
near "$(tdpredict one.csv --load constant.td --alpha '1/(n+3)' --episodes 1 --report values | column 3)" 4

# A learner that has been through an editor still loads.
{ printf '\xef\xbb\xbf' && sed 's/$/ \r\n/' "$ROOT/tests/cli/saved/table-1.td"; } >edited.td
near "$(tdpredict play chain.csv --load edited.td --report values | column 2)" '0.25 0.5'
