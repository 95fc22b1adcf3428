# The presets against published values, and against independent trials of the same experiments.
# A tolerance is about four standard errors of both sides, plus 0.003 for a value read off a plot.
. "$(dirname "$0")/lib.sh"

reproduce() { tdpredict reproduce "$@" 2>/dev/null; }
row() { awk -F, -v key="$1" '$1 == key { $1 = ""; print }'; }

course() { reproduce course-10.6.1 --part "$@"; }
near "$(course 1 | column 2)" '0.166667 0.333333 0.5 0.666667 0.833333'
near "$(course 2 | column 5)" '0.166667 0.333333 0.5 0.666667 0.833333'
near "$(course 3 | column 2 '$3')" '0.45 0.5 0.5'
near "$(course 7 --runs 1000 | grep -E '^(10|25|100),' | cut -d, -f2- | tr , ' ')" '.128 .074 .138 .056 .076 .158 .055 .082 .155' 0.012
equal "$(reproduce course-10.6.1 | grep -c '^# Question')" 7

near "$(reproduce example-6.1 | column 2) $(reproduce example-6.1 | column 3)" '40 30 20 13 3 43 38 23 13 3'
near "$(tdpredict randomwalk --runs 40000 | column 2 '$1 == 1 || $1 == 10 || $1 == 100')" '0.2222 0.1284 0.0554' 0.0006
reproduce example-6.2 --part 2 --runs 2000 >curves.csv
near "$(row 25 <curves.csv)" '.110 .056 .058 .182 .153 .139 .133' 0.007
near "$(row 100 <curves.csv)" '.036 .055 .069 .097 .083 .094 .108' 0.008
# Exercise 6.4: no step size lets MC catch up. Exercise 6.5: from the truth, the error only rises.
holds test "$(reproduce exercise-6.4 | sort -t, -k4g | column 1 | sed -n 1,5p | uniq)" = td
near "$(reproduce exercise-6.5 --runs 1000 | column 5 '$1 == 0 || $1 == 100')" '0 .069' 0.006
near "$(reproduce figure-6.2 --runs 400 | grep -E '^(10|25|50|100),' | cut -d, -f2- | tr , ' ')" '.115 .17 .076 .112 .048 .079 .036 .053' 0.02
near "$(reproduce example-6.4 | cut -d, -f2,3 | tail -2 | tr , ' ')" '0.75 0 0.75 0.75'
near "$(reproduce example-6.5 --part 1 | row 8000)" 160.5 4.5
reproduce example-6.6 >cliff.csv
mean() { awk '{ sum += $1 } END { print sum / NR }'; }
near "$(column 2 '$1 <= 100' <cliff.csv | mean) $(column 2 '$1 > 400' <cliff.csv | mean)" '-71.3 -26.9' 1
near "$(column 3 '$1 > 400' <cliff.csv | mean)" -50.8 1.5
near "$(reproduce figure-6.3 --alpha 0.1,0.5,0.9 --episodes 100 --runs 500 | column 4 '$1 == "interim"')" '-139 -71 -69 -134 -56 -45 -150 -81 -73' 4.5
near "$(reproduce figure-6.3 --alpha 0.3 --episodes 100000 --runs 2 | column 4 '$1 == "asymptotic"')" '-23 -20.7 -50.8' 1.5

best() { reproduce "$1" --best --runs 400 | column 4; }
near "$(best figure-7.2)" '.346 .280 .267 .279 .312 .361 .413 .459 .484 .490' 0.02
near "$(best figure-12.3)" '.346 .276 .262 .285 .323 .368 .421 .491' 0.02
near "$(best figure-12.6)" '.346 .276 .265 .291 .332 .378 .433 .50' 0.02
near "$(best figure-12.8)" '.346 .276 .259 .280 .316 .360 .414 .49' 0.02
near "$(reproduce figure-9.1 | column 3 'NR % 100 == 50')" '-.81 -.64 -.45 -.28 -.09 .09 .28 .47 .65 .82' 0.05
near "$(reproduce figure-9.2 --part 1 | column 3 'NR % 100 == 50')" '-.69 -.48 -.32 -.16 -.03 .10 .22 .36 .52 .71' 0.06

lambdas='$3 == 0 || $3 == 0.3 || $3 == 0.7 || $3 == 1'
near "$(reproduce sutton88-3 --runs 2000 | column 6 "${lambdas//3 =/4 =}")" '.123 .124 .133 .177 .181 .183 .192 .244' 0.012
near "$(reproduce sutton88-4 --part 2 --runs 2000 | column 5 '$2 == 0.3')" '.117 .109 .182 .450' 0.04
near "$(reproduce sutton88-5 --runs 2000 | column 6 "$lambdas")" '.090 .089 .107 .181 .117 .109 .131 .207' 0.008

# The detour pays when (10 + trash) * gamma^2 > 12.
robot() { reproduce pdp-9.1 --part "$@"; }
# The user's reward replaces the ten on the axis. At 16, the detour is worth its cost.
equal "$(robot 6 --set trash=16 --runs 1 --episodes 1 | tail -n +2 | cut -d, -f1,2)" 16,1
# The user's file does not take the place of the one that the preset saves and then loads.
refused 2 'has no effect' reproduce pdp-9.1 --part 5 --save mine.td
near "$(robot 6 --runs 1 --episodes 1 | column 2 '$1 > 4 && $1 < 5') $(robot 7 --runs 1 --episodes 1 | column 2 '$1 > 0.7 && $1 < 0.8')" '0 1 0 1'
near "$(robot 2 | row 350)" 10.1 0.5
near "$(robot 3 --runs 300 | awk -F, '/,3,12,/ { direct += $4 } END { print direct }')" 0.95 0.06
near "$(reproduce figure-6.5 | grep -E '^(50|100|200|300),' | cut -d, -f2- | tr , ' ')" '.825 .144 .463 .089 .153 .075 .120 .067' 0.025
reproduce figure-8.2 --runs 300 >maze.csv
near "$(row 2 <maze.csv | awk '{ print $1 / 640, $2 / 149, $3 / 39 }') $(row 25 <maze.csv | awk '{ print $1 / 26, $2 / 17, $3 / 17 }')" '1 1 1 1 1 1' 0.25
near "$(reproduce td-gammon --episodes 3000 --every 3000 --test-games 200 --opponent random | row 3000)" 2.2 0.6

# What --explain prints gives the preset's own numbers.
for preset in example-6.4 figure-4.1 figure-8.2 figure-6.2 figure-7.2; do equal "$(tdpredict reproduce $preset --explain | bash)" "$(reproduce $preset)"; done
equal "$(tdpredict reproduce course-10.6.1 --explain --part 5 --seed 3 | bash)" "$(course 5 --seed 3)"

# Features and off-policy prediction.
near "$(reproduce figure-5.1 | awk -F, 'NR > 1 { sum += ($4 - $6) ^ 2 } END { print NR, sqrt(sum / 200) }')" '201 0' 0.04
near "$(reproduce figure-5.3 --runs 10000 --at 1,100 | row 100)" '0.101562 0.1' 0.02
# Weighted sampling is right as soon as one episode ends by `left`.
near "$(reproduce figure-5.4 --sampling weighted --at 1000 | row 1000)" '1 1 1 1 1 1 1 1 1 1'
near "$(reproduce figure-9.5 --every 5000 --runs 12 | row 5000)" '.128 .128 .128 .06 .06 .06' 0.025
near "$(reproduce figure-9.10 --every 2500 --runs 12 | tail -2 | cut -d, -f2,3 | tr , ' ')" '.120 .102 .115 .074' 0.012
near "$(reproduce figure-10.2 --every 50 --runs 20 | row 500) $(reproduce figure-10.3 --every 50 --runs 20 | row 500)" '136 125 118 118 110' 6
near "$(reproduce figure-10.4 --n-step 4 --alpha 0.85/8 | column 4) $(reproduce figure-12.10 --lambda 0.92 --alpha 1.2/8 | column 4)" '222 180' 6
near "$(reproduce figure-12.11 --alpha 0.4/8 | column 5)" '-298 -370 -326' 12
near "$(reproduce figure-11.2 --part 2 | row 1000 | cut -d' ' -f7-)" '114.433716 6.850030 335.001209'
near "$(reproduce figure-11.5 --part 2 | row 1000 | cut -d' ' -f9-)" '-2.337956 1.935465 0.007379'
near "$(reproduce figure-11.6 | row 1000 | cut -d' ' -f9-)" '-3.384615 0 0'
equal "$(reproduce collision --steps 10 --runs 1 | wc -l)" 10033
near "$(tdpredict collision --method td,emphatic --lambda 0,1 --alpha 2^-12:2^-5:x2 --steps 20000 --every 20 --runs 100 --measure rmsve --best | column 4 'NR > 2')" '.1057 .1234 .1057' 0.018
