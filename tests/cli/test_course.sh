# Course exercises against published values and arithmetic: stages, average reward and control.
. "$(dirname "$0")/lib.sh"

# field N PATTERN: a column of the rows that match, where a state such as "10,10" counts as one.
field() { grep -E "$2" | sed -E 's/^"[^"]*"/state/' | cut -d, -f"$1" | xargs; }

near "$(tdpredict solve gambler --optimal | field 2 '^(1|25|50|99),')" '0.002065625 0.16 0.4 0.964332967' 1e-9
equal "$(tdpredict solve gambler --optimal --report policy | field 5 '^(50|51),')" '50 1|49'
near "$(tdpredict solve gambler --set heads=0.5 --set goal=4 | column 2)" '0.25 0.5 0.75'
near "$(tdpredict solve carrental --optimal | field 2 '^"(0,0|10,10|20,20)"')" '421.414063 574.948324 636.989607'
near "$(tdpredict solve carrental --optimal --iterations 9 --report curve | column 3 '$1')" '318 272 79 8 0'
near "$(tdpredict solve "$ROOT/examples/storage.csv" --optimal --gamma 0.5 | field 2 '^[04],')" '-10.662655 -55.662655'
near "$(tdpredict solve maxbias | column 2)" '-0.05 -0.1'
near "$(tdpredict reproduce figure-4.1 | field 6,7 '^[123],' | tr , ' ')" '-2.4375 -6.137970 -2.9375 -8.352356 -3 -8.967316'
lowest_sticks() { grep "$1\",.*stick$" | tr -d '"' | awk -F, '!seen[$2]++ { sum[$2] = $1 } END { for (card = 1; card <= 10; card++) print sum[card] }'; }
near "$(tdpredict solve blackjack --optimal | lowest_sticks ace)" '19 18 18 18 18 18 18 18 19 19'
near "$(tdpredict solve blackjack --optimal | lowest_sticks none)" '17 13 13 12 12 12 17 17 17 17'

# Horizons, where at gamma 1 there is no other answer.
table t.csv poor,work,poor,1,1 poor,study,rich,1,0 rich,work,rich,1,3
gives '6 9' solve t.csv --optimal --horizon 3
gives '1.5 4.5' solve t.csv --optimal --horizon 2 --gamma 0.5
gives '2.25 6' solve t.csv --horizon 2
gives '10 13' solve t.csv --optimal --horizon 1 --init rich=10
near "$(tdpredict solve t.csv --optimal --horizon 3 --values action | column 3)" '4 6 9'
near "$(tdpredict solve t.csv --optimal --horizon 3 --at 1,2 | column 4)" '3 6'
equal "$(tdpredict solve t.csv --optimal --horizon 3 --report policy | field 1,4 ,poor,)" '3,study 2,study 1,work'
refused 2 'use one' solve t.csv --horizon 3 --sweeps 2
refused 2 'changes at each step' solve t.csv --optimal --horizon 3 --report routes
refused 2 'out of place' solve t.csv --optimal --horizon 3 --at 4
refused 2 'add --optimal' solve t.csv --iterations 3
put work.csv 'state,action poor,work'
equal "$(tdpredict solve t.csv --optimal --gamma 0.5 --iterations 5 --policy work.csv --report policy | field 1,3,4 ,poor,)" '0,2,work 1,3,study'
printf 'S.\n.G\n' >square.txt
equal "$(tdpredict solve square.txt --optimal --report policy | head -1 | xargs)" '[→↓] ↓'

# Average reward. Exercise 10.7's ring is periodic, and its values are -1/3, 0 and 1/3.
table ring.csv A,a,B,1,0 B,a,C,1,0 C,a,A,1,1
near "$(tdpredict solve ring.csv --average 2>/dev/null | column 2)" '-0.333333 0 0.333333'
near "$(tdpredict solve accesscontrol --average --optimal --report summary | column 2)" 2.747642
near "$(tdpredict solve t.csv --average --optimal --values action 2>/dev/null | column 3)" '-5 -3 0'
# The better loop is worth its toll only when gamma is within a millionth of 1.
table far.csv A,stay,A,1,1 A,go,B,1,-1000 B,stay,B,1,1.001
near "$(tdpredict solve far.csv --average --optimal --report summary | column 2)" 1.001 1e-9
# Two loops with one average are each measured from their own mean.
table two.csv A,a,B,1,0 B,a,A,1,2 C,a,C,1,1 D,a,A,0.5,0 D,a,C,0.5,0
near "$(tdpredict solve two.csv --average 2>/dev/null | column 2)" '-0.5 0.5 0 -1.25'
table two.csv A,a,A,1,0 B,a,B,1,1
refused 1 "from state 'A' and 1 from 'B'" solve two.csv --average
refused 2 'never end' control cliff --average
refused 2 'leave out --gamma' solve ring.csv --average --gamma 0.9
refused 2 'add --average' control cliff --beta 0.1
refused 2 'no --n-step' predict ring.csv --average --n-step 3
# By hand at alpha 1/2 and beta 1/4: C's step has delta 1, and A's next has -1/4.
ring=(predict ring.csv --set start=A --average --alpha 0.5 --beta 0.25 --runs 1)
near "$(tdpredict "${ring[@]}" --steps 4 --report values | column 3)" '-0.125 0 0.5'
near "$(tdpredict "${ring[@]}" --measure average-reward --at 3,4 --steps 4 | column 2)" '0.25 0.1875'
near "$(tdpredict "${ring[@]}" --init 7 --at 0,600 --steps 600 --measure rms | column 2)" '0.272166 0'
tdpredict "${ring[@]}" --steps 3 --save ring.td >/dev/null
near "$(tdpredict predict ring.csv --load ring.td --beta 0.25 --runs 1 --steps 1 --measure average-reward | column 2)" '0.25 0.1875'
for method in sarsa expected-sarsa q-learning dyna-q; do # exploring costs nothing once rich
    near "$(tdpredict control t.csv --average --method $method --steps 5000 --runs 3 --measure average-reward | tail -1 | cut -d, -f2)" 3 0.01
done

# Dyna-Q with no planning is Q-learning. Its model keeps every outcome, so it is right by chance too.
equal "$(tdpredict control cliff --method dyna-q --planning 0 --runs 9 | column 2)" "$(tdpredict control cliff --method q-learning --runs 9 | column 2)"
table coin.csv A,a,B,0.25,0 A,a,T,0.75,0 B,a,T,1,4
near "$(tdpredict control coin.csv --set start=A --method dyna-q --planning 50 --alpha 0.01 --episodes 4000 --runs 1 --report values | column 3)" '1 4' 0.45
near "$(tdpredict control square.txt --method dyna-q --planning 99 --alpha 1 --runs 5 --measure rms | tail -1 | cut -d, -f2)" 0
refused 2 'use --planning with dyna-q' control cliff --planning 5
refused 2 'needs a list of the states' control mountaincar --method dyna-q

# Exploring starts reach B, which no episode does, and try each of three pairs equally.
table side.csv A,a,T,1,1 A,b,T,1,2 B,a,T,1,5
tdpredict control side.csv --set start=A --method mc --alpha 1/n --exploring-starts --episodes 300 --details >found.csv
near "$(column 3 <found.csv) $(column 4 <found.csv)" '1 2 5 1 2 5'
near "$(column 5 <found.csv)" '100 100 100' 4
refused 2 'needs action values' control cliff --method td --exploring-starts

# With the better action known, the worse is taken with half of epsilon, which is 4/(4+n).
side=(control side.csv --set start=A --init exact --epsilon '4/(4+n)')
near "$(tdpredict "${side[@]}" --measure action:A:a --at 0,1,5 --runs 1 | column 2)" '0.4 0.333333 0.2'
near "$(tdpredict "${side[@]}" --episodes 3 --runs 20000 --details | column 5 '$2 == "a" && $1 == "A"')" 1.019048 0.025
tdpredict "${side[@]}" --episodes 5 --save side.td >/dev/null
near "$(tdpredict control side.csv --load side.td --epsilon '4/(4+n)' --measure action:A:a --at 0,1 --runs 1 | column 2 'NR == 2')" 0.2
equal "$(tdpredict control side.csv --epsilon 1/n,0.1 --report summary | column 3 | xargs)" '0.1 1/n'
refused 2 'is for control' predict side.csv --epsilon 1/n
refused 2 "has no action 'c'" control side.csv --measure action:A:c

# Pictures.
script() { tdpredict "$@" --format gnuplot 2>/dev/null; }
# cells N: the rows of the Nth heat map.
cells() { sed -n "/^\$heat$1 <</,/^END/p" | grep -c '^ '; }
equal "$(script solve blackjack | grep -c '^plot $heat')" 2
equal "$(script solve blackjack --values action | grep -c '^plot $heat')" 4
equal "$(script solve blackjack | cells 1)" 100
equal "$(script control blackjack --episodes 1 --max-steps 1 --runs 1 --report policy | grep -c '^ .* .* .* ')" 1
equal "$(script solve gambler --set goal=4 --set heads=0.5 --optimal --report policy | cells 1)" 4
equal "$(script solve t.csv --optimal --horizon 7 --report policy | cells 1)" 14
equal "$(script control cliff --steps 1 --runs 1 --report values | grep -c '^[0-9]* [0-9]* .* 1$')" 1
holds grep -q "cblabel 'td alpha=0.1 episode'" <(script randomwalk --at 1:500:1 --runs 1)
holds test "$(script randomwalk --episodes 100000 --runs 1 | wc -l)" -lt 2100
table odd.csv "\"1,2\",\`touch\`'%s,T,1,1" '"1,3",e,T,1,1'
for picture in '' =a.png =a.svg; do
    holds tdpredict solve odd.csv --optimal --report policy --plot$picture >/dev/null
    holds tdpredict solve t.csv --optimal --horizon 4 --report policy --plot$picture >/dev/null
    holds tdpredict control mountaincar --episodes 2 --report policy --plot$picture >/dev/null
done
