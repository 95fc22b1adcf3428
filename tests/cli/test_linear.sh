# Features, their measures and their files. Expected values are worked out by hand, or published.
. "$(dirname "$0")/lib.sh"

walk=(randomwalk --set states=1000 --set jump=100 --set left=-1)
numbers() { tail -n +2 | cut -d, -f"$1" | tr , ' '; }
# values BASIS WEIGHTS PROBLEM...: the value of each state under those weights.
values() { tdpredict "${@:3}" --basis "$1" --init "$2" --at 0 --runs 1 | awk -F, 'NR > 1 { print $NF }'; }

# The walk's position is s / states, and a point on an edge is in the lower tile.
near "$(values polynomial:2 1,10,100 randomwalk)" '7 21 43 73 111'
near "$(values fourier:2 0,1,10 randomwalk --set states=4)" '0.707107 -10 -0.707107 9'
near "$(values tiles:1x2 1,2 randomwalk --set states=6)" '1 1 1 2 2 2'
near "$(values tiles:2x2 1,2,3,10,20,30 randomwalk --set states=4)" '11 21 22 32'
# Names are coordinates, and so are a grid's row and column. The last coordinate varies fastest.
printf '%s\n' state,next_state,reward '"0,0","0,4",0' '"0,4","2,0",0' '"2,0","2,4",0' '"2,4","1,1",0' '"1,1",end,1' >points.csv
near "$(values polynomial:1 1,10,100,1000 points.csv)" '1 11 101 1111 178.5'
near "$(values fourier:1 0,0,0,1 points.csv)" '1 -1 -1 1 -0.707107'
printf 'S..\n..G\n' >map.txt
near "$(values polynomial:1 0,2,10,0 map.txt)" '0 1 2 10 11'
near "$(values tiles:1x2x1 1,2 map.txt)" '1 1 1 2 2'
# Of two tilings of 1 x 1, the second is moved half a tile along both coordinates.
at() { tdpredict mountaincar --basis "$1" --init "$2" --measure "value:$3" --at 0 --runs 1 | column 2; }
near "$(for point in -1,-0.05 -1,0.05 0.4,-0.05 9,9; do at tiles:2x1 0,0,0,0,1,2,3,4 $point; done)" '1 2 3 4'

# One-hot features are the table, to the last digit, in prediction and in control.
awk 'BEGIN { print "state,a,b,c,d,e"; for (s = 2; s <= 6; s++) print s "," (s == 2) "," (s == 3) "," (s == 4) "," (s == 5) "," (s == 6) }' >one-hot.csv
for how in '' '--lambda 0.8' '--lambda 0.8 --trace replacing' '--lambda 0.8 --trace true-online' '--n-step 3' '--method mc --alpha 1/n' \
    '--method lambda-return --lambda 0.5' '--update episode' '--method expected-sarsa' '--method tdc,htd,emphatic --lambda 0.5 --alpha 0.05,0.1' \
    '--policy optimal --epsilon 0.5 --behavior uniform --n-step 2' '--update expected --steps 9'; do
    [[ $how == *--alpha* ]] || how+=' --alpha 0.1'
    for basis in one-hot.csv tiles:1x5; do
        equal "$(tdpredict randomwalk --init 0 --report values $how --basis $basis)" "$(tdpredict randomwalk --init 0 --report values $how)"
    done
done
for how in '' '--lambda 0.8' '--n-step 3' '--method q-learning,expected-sarsa,double-q' '--method mc --max-steps 200'; do
    equal "$(tdpredict control cliff --alpha 0.25 --runs 3 $how --basis tiles:1x4x12)" "$(tdpredict control cliff --alpha 0.25 --runs 3 $how)"
done
near "$(tdpredict randomwalk --method lstd --lambda 0.5 --basis one-hot.csv --init 0.5 | column 2)" "$(tdpredict randomwalk --update batch --lambda 0.5 | column 2 | xargs)" 1e-8

# The five-state walk spends 1, 2, 3, 2 and 1 steps in its states.
near "$(tdpredict randomwalk --measure rmsve --at 0 | column 2)" "$(awk 'BEGIN { print sqrt(12 / 36 / 9) }')"
near "$(tdpredict randomwalk --measure rmspbe --at 0 | column 2)" "$(awk 'BEGIN { print sqrt(2 / 16 / 9) }')"
near "$(tdpredict randomwalk --measure rmspbe --at 0 --basis one-hot.csv --init 0.5 | column 2)" "$(awk 'BEGIN { print sqrt(2 / 16 / 9) }')"
near "$(tdpredict randomwalk --measure mse:6 --at 0 | column 2) $(tdpredict randomwalk --measure value:6 --init exact --method sarsa --at 0 | column 2)" '0.111111 0.833333'
near "$(tdpredict "${walk[@]}" --measure rmsve --at 0 | column 2)" 0.405436
# A chain that never ends, has a period, and leaves its start for good.
printf '%s\n' state,next_state,reward S,A,0 A,B,1 B,A,0 >cycle.csv
near "$(tdpredict cycle.csv --gamma 0.5 --measure rmsve --at 0 | column 2)" 1.054093 # the values are 4/3 and 2/3
# In a table too dense to eliminate, each state has as much flow in as out, so all shares are equal.
awk 'BEGIN { print "state,next_state,probability,reward"; for (s = 0; s < 10007; s++) for (k = 1; k <= 5; k++) print s "," (s * (k + 1) + k) % 10007 ",0.2," s % 7 }' >dense.csv
near "$(tdpredict dense.csv --gamma 0.5 --measure rmsve --at 0 --runs 1 | column 2)" "$(tdpredict dense.csv --gamma 0.5 --measure rms --at 0 --runs 1 | column 2)" 1e-8
# The course finds 20 groups better than 10, which only the weighted error shows.
near "$(tdpredict "${walk[@]}" --groups 10,20 --method mc --alpha 2e-5 --episodes 100000 --every 100000 --runs 4 --measure rmsve --report summary | column 5)" '.0564 .0367' 0.005

near "$(tdpredict solve boyan | column 2 '$1 % 4 == 0')" '-24 -16 -8'
near "$(tdpredict boyan --update expected --alpha 1 --steps 3000 --report weights | column 2)" '-24 -16 -8 0'
near "$(tdpredict boyan --method lstd --lambda 0.5 --episodes 1000 --report weights | column 2)" '-24 -16 -8 0' 0.04
near "$(tdpredict boyan --init -24,-16,-8,0 --measure rmspbe --at 0 | column 2)" 0 1e-12
# Tiles depend on one another, and least squares must still settle.
near "$(tdpredict "${walk[@]}" --basis tiles:8x5 --method lstd --lambda 1 --episodes 3000 --every 100 --runs 2 --measure rmsve --report summary | column 5)" 0.02 0.02

# Least squares find the same values from any features with the same span.
span() { tdpredict randomwalk --basis <(awk "BEGIN { print \"state,bias,x\"; for (s = 2; s <= 6; s++) print s \",1,\" $1 }") --method lstd --runs 1 --report values | column 3 | xargs; }
for x in '(s + 2000)' '(s + 1e5)' 's * 1e9' 's * 1e-9'; do near "$(span "$x")" "$(span s)" 1e-4; done
ending() { tdpredict randomwalk --set states=19 --basis tiles:4x5 --method lstd --steps 50 --every "$1" | tail -1; }
equal "$(ending 1)" "$(ending 50)"
# A pays -1 for ever until its first ending. Until then there is no fixed point, and TD goes on.
printf '%s\n' state,next_state,probability,reward 1,1,0.99,-1 1,2,0.01,-1 >late.csv
for basis in '' '--groups 1'; do
    near "$(tdpredict late.csv $basis --method td,lstd --measure value:1 --steps 1e6 --runs 1 --at 1,1e6 2>/dev/null | tr , ' ' | sed -n '2s/nan/7/p;3s/.* //p')" '1 -0.1 7 -100' 4 # The mean of 10,000 episodes has a standard error of 1.
done
near "$(tdpredict bandit --values action --init 0.5 --measure mse:0 --at 0 | column 2)" 0
# Actions share weights by their names.
table moves.csv 1,left,2,1,0 1,right,2,1,0 2,right,end,1,0 2,jump,end,1,0
near "$(tdpredict moves.csv --values action --groups 1 --init 1:left=1,1:right=2,1:jump=3 --alpha 0 --save moves.td --report values | column 4)" '1 2 2 3'
near "$(tdpredict play moves.csv --load moves.td --report values | column 3)" '1 2 2 3'
# Release 1.0.0 went by their places, and this file holds 1.513737 for the first and 0.972993 for the second.
near "$(tdpredict play moves.csv --load "$ROOT/tests/cli/saved/places-1.td" --report values | column 3)" '1.513737 0.972993 1.513737 0.972993'

# Lists. A parameter multiplies only the methods that have it.
equal "$(tdpredict collision --method td,mc,tdc,lstd --lambda 0,0.5 --eta 2 --alpha 2^-2:2^-1:x2 --episodes 1 | head -1 | tr -d '"')" \
    'episode,td lambda=0 alpha=0.25,td lambda=0 alpha=0.5,td lambda=0.5 alpha=0.25,td lambda=0.5 alpha=0.5,mc alpha=0.25,mc alpha=0.5,tdc lambda=0 eta=2 alpha=0.25,tdc lambda=0 eta=2 alpha=0.5,tdc lambda=0.5 eta=2 alpha=0.25,tdc lambda=0.5 eta=2 alpha=0.5,lstd lambda=0,lstd lambda=0.5'
equal "$(tdpredict randomwalk --gamma 0.5,0.9 --basis table,fourier:2 | cut -d, -f5 | tail -n +2)" "$(tdpredict randomwalk --gamma 0.9 --basis fourier:2 | column 2)"
equal "$(tdpredict randomwalk --gamma 0.5,0.9 | column 3)" "$(tdpredict randomwalk --gamma 0.9 | column 2)"
equal "$(tdpredict control cliff --gamma 0.5,0.9 --n-step 2 | column 3)" "$(tdpredict control cliff --gamma 0.9 --n-step 2 | column 2)"
near "$(tdpredict solve cycle.csv --gamma 0,0.5 | numbers 2,3)" '0 0.666667 1 1.333333 0 0.666667'
near "$(echo A,1,B,2 | tdpredict fit - --gamma 0.5,1 | numbers 2,3)" '2 3 2 2'
near "$(tdpredict randomwalk --n-step 1:10:x1.5 --report summary | column 3)" '1 2 3 5 8'
# Steps of 1, 2/3 and 1/2; and of 1, 1/sqrt(2) and 1/sqrt(3).
near "$(printf 'A,3\nA,6\nA,1\n' | tdpredict fit - --alpha '2/(1+n),1/n^0.5' --layout book | numbers 2,3)" '3 2.741875'

# Weights go out and come back, and a saved learner needs no features file.
printf '%s\n' state,bias,slope 2,1,0.1 3,1,0.2 4,1,0.3 5,1,0.4 6,1,0.5 >line.csv
tdpredict randomwalk --basis line.csv --method sarsa --save line.td --report weights >weights.csv
equal "$(column 1 <weights.csv | xargs)" 'bias:left bias:right slope:left slope:right'
equal "$(tdpredict randomwalk --basis line.csv --method sarsa --init weights.csv --report weights --at 0 | column 2)" "$(column 2 <weights.csv)"
near "$(values line.csv slope=10 randomwalk)" '1 2 3 4 5'
cp line.csv kept.csv && rm line.csv
equal "$(tdpredict play randomwalk --load line.td --report weights | column 2)" "$(column 2 <weights.csv)"
holds tdpredict randomwalk --load line.td --basis kept.csv --save line.td >/dev/null
refused 2 'another kind of learner' randomwalk --load line.td --basis one-hot.csv
refused 1 'would be lost' randomwalk --method sarsa --basis fourier:1 --save line.td
refused 1 'kept.csv' randomwalk --basis fourier:1,kept.csv --save kept.csv
for learner in 'collision --method htd --lambda 0.5 --seed 4' 'collision --method lstd' 'mountaincar --basis fourier:2' 'baird --method tdrc'; do
    rm -f l.td
    equal "$(tdpredict $learner --steps 500 --save l.td --report values | awk -F, 'NR > 1 { print $NF }')" \
        "$(tdpredict play "${learner%% *}" --load l.td --report values | awk -F, 'NR > 1 { print $NF }')"
done
# Files in format 2 stay readable. Their weights were given, and the sums are of three returns of 6.
saved=$ROOT/tests/cli/saved
near "$(tdpredict play randomwalk --load "$saved/listed-2.td" --report values | column 3 '$1 == 6')" '6 12'
near "$(tdpredict play mountaincar --load "$saved/tiles-2.td" --report values | column 4 'NR <= 4')" '14 16 18'
printf '%s\n' state,next_state,reward A,end,2 >once.csv
near "$(tdpredict once.csv --load "$saved/sums-2.td" --method lstd --episodes 1 --report values | column 3)" 5
# Sweeps draw nothing, so stopping halfway changes nothing if h is kept.
sweeps=(baird --update expected --method tdc --alpha 0.005 --eta 10 --report weights --steps 500)
tdpredict "${sweeps[@]}" --save half.td >/dev/null
near "$(tdpredict "${sweeps[@]}" --load half.td | column 2 'NR > 6')" '2.135314 6.628051 -2.337956'
tdpredict control mountaincar --policy greedy --alpha 0.5/8 --episodes 500 --save car.td >/dev/null
near "$(tdpredict play mountaincar --load car.td | column 2)" -120 25

# The car's first steps, from its equations.
tdpredict mountaincar --report steps --steps 400 | tr -d '"' >steps.csv
near "$(awk -F, 'NR > 1 && $8 == "running" && $6 > -1.2 { v = $3 + ($4 == "forward" ? 0.001 : -0.001) - 0.0025 * cos(3 * $2); n++
    if (v * v < 0.0049) e += (v - $7) ^ 2 + ($2 + v - $6) ^ 2 } END { print (n > 300), sqrt(e) }' steps.csv)" '1 0' 1e-7
# Its own policy's value by Monte Carlo, by n steps from another policy's episodes, and by least squares.
length=$(tdpredict play mountaincar --episodes 2000 | column 2)
for how in '--method mc' '--lambda 0.9 --behavior egreedy --epsilon 0.02' '--n-step 4 --behavior egreedy --epsilon 0.02' '--method lstd --lambda 1 --basis tiles:4x8'; do
    near "$(tdpredict mountaincar $how --episodes 1500 --runs 2 --measure value:-0.5,0 --at 1500 | column 2)" "$length" 14
done

# A plug-in's cart starts at most 1 away, and full throttle and full brakes take it that far in under 20 steps.
for how in '--lambda 0.9' '--basis fourier:4 --lambda 0.9 --method tdc' '--hidden 16 --alpha 0.02 --lambda 0.8 --max-steps 200 --gamma 0.95'; do
    holds test "$(tdpredict control "$BUILD/tests/examples/cart.so" $how --episodes 2000 --every 500 --runs 2 --measure length | column 2 '$1 == 2000 && $2 < 20')"
done

# The shared library has the public functions and nothing else, and the headers serve C++.
equal "$(nm -D --defined-only "$BUILD/libtdpredict.so" | awk '$3 !~ /^_/ { print $3 }' | sort)" \
    "$(cat "$ROOT"/include/tdpredict/*.h | grep -E '^[a-z].*td_[a-z_]+\(' | grep -v ^static | grep -oE 'td_[a-z_]+\(' | tr -d '(' | sort)"
echo '#include <tdpredict/tdpredict.h>
int main() { return !td_builtin(0); }' >main.cpp
c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -I"$ROOT/include" -c main.cpp
holds grep -q ' U td_builtin$' <(nm main.o)
near "$(python3 "$ROOT/examples/linear.py" "$BUILD/libtdpredict.so")" "$(awk 'function x(s, i) { return i == s ? 2 - (s == 7) : i == 8 ? 1 + (s == 7) : 0 }
    BEGIN { split("1 1 1 1 1 1 10 1", w)
        for (t = 0; t < 9800; t++) { s = int(t / 7) % 7 + 1; to = t % 7 + 1; rho = 7 * (to == 7); delta = xh = 0
            for (i = 1; i <= 8; i++) { delta += w[i] * (0.99 * x(to, i) - x(s, i)); xh += h[i] * x(s, i) }
            for (i = 1; i <= 8; i++) { w[i] += 0.005 * rho * (delta * x(s, i) - 0.99 * xh * x(to, i)); h[i] += 0.05 * (rho * delta - xh) * x(s, i) } }
        print w[7] + 2 * w[8] }')" 1e-4
holds grep -q '^vector h' baird.td

refused 2 'more than 20000000 weights' control mountaincar --basis tiles:1000x1000
refused 2 'more than 20000000 weights' mountaincar --basis fourier:1e15
refused 2 'more than 50000000 numbers' randomwalk --set states=99999 --basis fourier:9999
refused 2 'at most 2000 weights' mountaincar --method lstd --basis tiles:8x20
refused 2 'write tiles:TILINGSxTILES' randomwalk --basis tiles:8
refused 2 'write fourier:ORDER' randomwalk --basis fourier:2.5
refused 2 'is not a basis' randomwalk --basis wavelets:3
refused 2 'bandit has no coordinates' bandit --basis fourier:3
refused 2 "the name 'S' is not numbers" cycle.csv --gamma 0.5 --basis tiles:2x2
refused 2 'no coordinates' control tictactoe --basis tiles:2x2
refused 2 'continuous states' mountaincar --basis table
refused 1 "no features for state '4'" randomwalk --basis <(grep -v ^4 kept.csv)
refused 1 'line 3: the row has 2 fields' randomwalk --basis <(sed s/3,1,0.2/3,1/ kept.csv)
refused 1 'line 3: the row has 4 fields' randomwalk --basis <(sed s/3,1,0.2/3,1,2,3/ kept.csv)
refused 1 "line 7: state '2' has a second row" randomwalk --basis <(cat kept.csv && echo 2,1,1)
refused 1 "has no state '9'" randomwalk --basis <(cat kept.csv && echo 9,1,1)
refused 2 'has 3 weights, and the features need 4' boyan --init 1,2,3
refused 2 "no feature 'x'" boyan --init x=1
refused 2 'only linear features have weights' randomwalk --report weights
refused 2 'needs a state' randomwalk --measure value
refused 2 'is terminal' randomwalk --measure value:1
refused 2 'use it with predict' control cliff --measure rmsve
refused 2 'cannot go on under another' once.csv --load "$saved/sums-2.td" --method lstd --gamma 0.5
refused 2 'mse:STATE' randomwalk --measure value:6 --alpha 0.1,0.2 --best
refused 2 'run it apart' boyan --method td,lstd --update expected
refused 2 'td has no second step size' randomwalk --eta 2
refused 2 'lstd does not depend on alpha' boyan --method lstd --alpha 0.1
