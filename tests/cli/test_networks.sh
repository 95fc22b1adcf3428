# Networks: their defaults, their files, Adam, and networks on logs.
. "$(dirname "$0")/lib.sh"

# A linear network on one-hot inputs is a table, step for step.
printf 'range 0\ninput i auto\noutput o 1\nproject i o\n' >linear.net
for update in online episode; do
    steps=(randomwalk --lambda 0.8 --gamma 0.95 --alpha 0.1 --episodes 30 --update "$update" --report steps)
    near "$(tdpredict "${steps[@]}" --net linear.net | column 7)" "$(tdpredict "${steps[@]}" --init 0 | column 7 | xargs)" 1e-5
done
near "$(tdpredict randomwalk --hidden 8 --alpha 0.02 --episodes 1000 --runs 10 | column 2 '$1 == 1000')" 0 0.1

# Without memory, the last step's TD error is 0.5 either way, and the RMS over two steps 0.35.
memory=("$BUILD/tests/examples/memory.so" --episodes 3000 --every 500 --runs 10)
near "$(tdpredict "${memory[@]}" --net "$ROOT/examples/memory.net" | column 2 '$1 == 3000')" 0 0.02
near "$(tdpredict "${memory[@]}" --hidden 6 --alpha 0.02 | column 2 '$1 == 3000')" 0.36 0.02

# Inputs split into two pools are the same network, and draw the same weights.
rest=$'hidden h 8\noutput o auto logistic'
printf '%s\n' 'input a auto' "$rest" 'project a h' 'project h o' >whole.net
printf '%s\n' 'input a 96' 'input b auto' "$rest" 'project a h' 'project b h' 'project h o' >split.net
plays() { tdpredict control backgammon --net "$1" --report choices --episodes 1 --max-steps 1 | column 6; }
near "$(plays split.net)" "$(plays whole.net | xargs)" 1e-5

# With only --hidden, a network starts where a table does, and learns.
walk19=(randomwalk --set states=19 --set left=-1 --episodes 500 --every 500 --runs 4)
for layers in 8 9 200 20,10 '40 --activation relu' '8 --optimizer adam' '8 --basis coordinates'; do
    # shellcheck disable=SC2086
    tdpredict "${walk19[@]}" --hidden $layers >curve.csv
    near "$(column 2 '$1 == 0' <curve.csv)" 0.547723 1e-4
    near "$(column 2 '$1 == 500' <curve.csv)" 0 0.25
done
near "$(tdpredict randomwalk --hidden 8 --episodes 300 --runs 20 | column 2 '$1 == 300')" 0 0.1
# The shortest way across the windy grid is 15 moves, and a tenth of the moves are random.
near "$(tdpredict control windy --hidden 40 --episodes 400 --every 100 --runs 2 | column 2 '$1 == 400')" -15 10
refused 2 'go with --hidden' randomwalk --optimizer adam
refused 2 'is for a network' randomwalk --basis coordinates
refused 2 'makes its own features' randomwalk --hidden 8 --basis fourier:3

# On a problem without chance, training in two parts is training in one, Adam's moments and all.
table chain.csv 1,x,2,1,0 2,x,3,1,2 3,x,end,1,1
chain=(chain.csv --set start=1)
for kind in '--optimizer adam --activation relu' '--basis coordinates'; do
    rm -f half.td
    # shellcheck disable=SC2086
    whole=$(tdpredict "${chain[@]}" --hidden 6 $kind --episodes 40 --runs 1 --report values | column 3 | xargs)
    # shellcheck disable=SC2086
    tdpredict "${chain[@]}" --hidden 6 $kind --episodes 20 --save half.td >/dev/null
    near "$(tdpredict "${chain[@]}" --load half.td --episodes 20 --runs 1 --report values | column 3)" "$whole" 1e-7
done
refused 2 'another kind of learner' randomwalk --load half.td --hidden 7

# Each episode has two steps at one x, and then pays 1000 x^2 for a left turn and 500 for a right.
awk 'BEGIN { print "episode,x,action,reward"
    for (e = 0; e < 22; e++) { x = int(e / 2) / 5 - 1; turn = e % 2 ? "right" : "left"
        print e "," x "," turn ",0"; print e "," x + 3 "," turn "," (e % 2 ? 500 : 1000 * x * x) } }' >turns.csv
turns=(fit turns.csv --column features=x --hidden 60)
near "$(tdpredict "${turns[@]}" --save turns.td | column 5 '$1 == 0 || $1 == 10')" '750 750 250 250' 60
equal "$(tdpredict fit turns.csv --load turns.td)" "$(tdpredict "${turns[@]}")"
near "$(tdpredict "${turns[@]}" --method q-learning --gamma 0.5 --activation relu |
    column 5 '$1 < 2 || $1 == 10')" '500 1000 500 500 250 0' 60
near "$(tdpredict "${turns[@]}" --init 300 --alpha 0 | column 5 '$1 == 0')" '300 300' 1e-3
holds grep -qx 'td,auto,[0-9.]*' <(tdpredict "${turns[@]}" --optimizer sgd --holdout 0.2)
refused 2 'give --alpha' fit turns.csv --load turns.td --save turns.td
refused 2 'name their columns' fit "$ROOT/examples/plays.csv" --column state=down --column reward=points \
    --column episode=game,drive --column ignore=others --hidden 8
refused 2 'no standard errors' "${turns[@]}" --se
refused 2 'no such report' "${turns[@]}" --report weights
refused 2 'cannot learn by mc' "${turns[@]}" --method mc

# The order of a log does not matter, nor the length of its episodes.
awk 'BEGIN { print "x,reward,done"; for (i = 0; i < 40000; i++) print "1," (i >= 20000) ",1" }' >sorted.csv
near "$(tdpredict fit sorted.csv --column features=x --hidden 8 | column 4 'NR == 2')" 0.5 0.05
{ echo x,reward,done && seq 200 -1 2 | sed 's/$/,1,0/' && echo 1,1,1; } >countdown.csv
countdown=(fit countdown.csv --column features=x --hidden 40 --lambda 1)
for update in online episode; do
    near "$(tdpredict "${countdown[@]}" --update $update | column 4 '$1 % 50 == 0')" '200 150 100 50' 10
done
# Episodes of 3,000 steps pay y at the end, so every row is worth y.
awk 'BEGIN { print "x,y,reward,done"; for (e = 0; e < 60; e++) for (t = 3000; t; t--) print t "," e % 5 "," (t == 1) * (e % 5) "," (t == 1) }' >long.csv
near "$(tdpredict fit long.csv --column features=x,y --hidden 20 | column 5 'NR < 15000 && $1 == 1500')" '0 1 2 3 4' 0.5
holds grep -q diverged <(tdpredict "${countdown[@]}" --optimizer sgd --alpha 100 2>&1)
