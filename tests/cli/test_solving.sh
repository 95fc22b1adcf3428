# The exact solver on near ties, true ties, and states that have no value.
. "$(dirname "$0")/lib.sh"

# best OPTIONS...: the value and action of state A.
best() { tdpredict solve t.csv --optimal "$@" | grep '^A,' | cut -d, -f2-; }
values() { tdpredict solve t.csv "$@" | column 2 | xargs; }

table t.csv A,a,A,1,1 A,b,A,1,1.0000009
equal "$(best --gamma 0.999999)" 1000000.9,b
table t.csv A,a,B,1,0 A,b,B,1,0.5 B,a,T,1,1e12
equal "$(best --gamma 0)" 0.5,b
# Each turn by way of B gains 1e-8, which is below the last bit of the values. Gamma is 1 - 2^-30.
table t.csv A,a,A,1,1 A,b,B,1,1 B,a,A,1,1.00000001
equal "$(best --gamma 1073741823/1073741824)" 1073741829,b
table t.csv A,a,T,1,1e9 A,b,A,1,0.0001
refused 1 "from state 'A' rewards can go on for ever" solve t.csv --optimal
table t.csv A,a,T,1,1e9 A,b,B,1,1e-9 B,a,A,1,0
refused 1 'rewards can go on for ever' solve t.csv --optimal
table t.csv A,a,B,1,0.1 B,a,C,1,0.2 C,a,D,1,-0.3 D,a,A,1,0 D,b,T,1,0
near "$(values --optimal)" '0 -0.1 -0.3 0' 1e-12

# Ties: the fewest expected steps (10 against 2), not the fewest possible; then the first.
table t.csv A,a,T,0.1,1 A,a,A,0.9,0 A,b,B,1,0 B,a,T,1,1
equal "$(best)" 1,b
table t.csv A,a,B,1,0 A,b,T,0.5,1 A,b,A,0.5,0 B,a,T,1,1
equal "$(best)" 1,a
table t.csv A,a,B,1,0.1 A,b,T,1,0.3 B,a,T,1,0.2
equal "$(best)" 0.3,b
table t.csv A,a,T,0.9,0 A,a,L,0.1,0 A,b,B,1,0 B,a,T,1,0 L,a,L,1,0
equal "$(best)" 0,b
table t.csv A,a,A,1,0 A,b,A,1,0
equal "$(best)" 0,a
table t.csv A,a,A,1,0 A,b,L,1,5 L,a,L,1,0
equal "$(best)" 5,b
# On the 4x4 lake the quickest optimal policy takes 828/17 steps, with a deviation below 50.
printf 'SFFF\nFHFH\nFFFH\nHFFG\n' >lake.txt
near "$(tdpredict play lake.txt --policy optimal --episodes 40000 | column 5)" 48.706 1
# Ending is remote here, at 9^400 steps, and that is no reason to fail.
awk 'BEGIN { print "state,action,next_state,probability,reward"
    for (s = 0; s < 400; s++) for (a = 0; a < 2; a++)
        printf "%d,%d,%d,0.1,1\n%d,%d,%d,0.9,1\n", s, a, s + 1, s, a, s ? s - 1 : 0 }' >t.csv
near "$(tdpredict solve t.csv --optimal --gamma 0.5 | column 2 '$1 == 0')" 2

# States out of reach: B can avoid the costly loop C, D cannot, and E can enter the paying loop F.
table t.csv A,a,T,1,1 B,a,C,1,9 B,b,T,1,2 C,a,C,1,-1 D,a,C,0.5,0 D,a,T,0.5,0 E,a,T,1,1 E,b,F,1,0 F,a,F,1,1
equal "$(values --optimal --set start=A)" '1 2 nan nan nan nan'
equal "$(values --set start=A)" '1 nan nan nan nan nan'
refused 1 "state 'C'" solve t.csv --optimal --set start=D
refused 1 "state 'E'" solve t.csv --set start=E
table t.csv A,a,T,1,1 B,a,T,1,1 B,b,C,1,-5 C,a,T,1,0 C,b,C,1,1 D,a,A,1,1
equal "$(values --optimal --set start=A)" '1 nan nan 2'
refused 1 "state 'B'" solve t.csv --optimal --set start=B

# drift STATES FLIP: nine steps in ten lead away from the only exit, which pays 0.7.
drift() {
    awk -v n="$1" -v flip="$2" 'BEGIN { print "state,next_state,probability,reward"
        for (s = 0; s < n; s++) { sign = flip ? -1 : 1
            printf "%d,%d,0.1,%g\n%d,%d,0.9,0\n", sign * s, sign * (s - 1), s ? 0 : 0.7, sign * s, sign * (s + (s < n - 1)) } }' >t.csv
}
# Its chance is near the smallest double, and then a value is right or is refused.
for size in '336 0' '336 1' '674 0' '674 1' '2000 0'; do
    drift $size
    holds grep -qx '0.7\|.*beyond double precision.*' <(tdpredict solve t.csv 2>&1 | grep -v '^"' | cut -d, -f2 | sort -u | xargs)
done
drift 674 0
equal "$(tdpredict solve t.csv | column 2 | sort -u)" 0.7
# Two wells, between which the chain moves once in 4^20 steps.
awk 'BEGIN { print "state,next_state,probability,reward"
    for (s = 0; s <= 40; s++) { p = s < 20 ? 0.8 : s > 20 ? 0.2 : 0.5; r = 1 + (s - 20) ^ 2 % 3
        printf "%d,%d,%g,%d\n%d,%d,%g,%d\n", s, s ? s - 1 : 0, p, r, s, s + (s < 40), 1 - p, r } }' >t.csv
refused 1 'mixes too slowly' solve t.csv --average
table t.csv A,right,B,1,0 A,left,T,1,1 B,x,T,1,0 B,y,T,1,2
equal "$(tdpredict solve t.csv --optimal --iterations 9 --report policy | grep '^1,A')" 1,A,2,right,right

# Staying is worth 0, but once a policy pays to leave, staying ties with that.
put stall.csv 'state,action,next_state,reward a,go,b,-1 a,stay,a,0'
refused 1 'stops short' solve stall.csv --optimal --iterations 9
near "$(tdpredict solve stall.csv --optimal --iterations 9 --gamma 0.5 | last 1)" 0
refused 2 'one setting in place of a list' solve gambler --optimal --gamma 0.5,1 --report policy --plot
refused 2 'logarithmic' control cliff --episodes 2 --logscale y --plot
tdpredict randomwalk --report values >both.csv
refused 1 'both exact values and estimates' randomwalk --init both.csv
# By symmetry the middle of this walk is worth exactly 0, though its values come from iteration.
equal "$(tdpredict solve randomwalk --set states=999 --set jump=100 --set left=-1 | column 2 '$1 == 501')" 0
