# Absurd sizes and endless input, under a 1 GiB cap. Sanitizers cannot run under one.
. "$(dirname "$0")/cli/lib.sh"
ulimit -v $((1 << 20))

refused 2 'out of range' randomwalk --set states=1e12
refused 2 'outcomes' randomwalk --set states=1e6 --set jump=1e5
refused 1 'states' solve trashgrid --set decay=1e-9
refused 1 'states' solve trashgrid --set size=8 --set scatter=20
refused 2 'weights' control trashgrid --hidden 1e5,1e5
refused 1 'out of memory' randomwalk --set states=2e6 --alpha 0:1:0.01 --lambda 0.5 --max-steps 9
# Early returns leave the greedy policy walking into a wall, and these methods wait for the end.
for waiting in '--method mc' '--method mc --steps 1e9' '--method lambda-return --lambda 1' '--update episode'; do
    refused 1 'cut episodes with --max-steps' control cliff $waiting --threads 4
done
holds tdpredict control cliff --method mc --max-steps 1000 --threads 4 >/dev/null
# A fixed policy is not stopped so soon: this walk takes 1501 * 1501 steps on average.
holds tdpredict randomwalk --set states=3001 --method mc --episodes 3 --runs 1 >/dev/null
refused 1 'binary' solve /dev/zero
refused 1 'not a saved learner' play cliff --load /dev/zero
refused 1 'cells' solve - < <(yes S...)
# A log that is in order streams, whatever its episodes and steps.
near "$(awk 'BEGIN { print "episode,step,state,reward"; for (e = 1; e <= 3e6; e++) print e ",0,A,1" }' |
    (ulimit -v $((1 << 15)) && tdpredict fit -) | column 2)" 1
refused 1 'out of memory' solve - < <(echo state,next_state,reward && yes A,B,1)
refused 1 'must hold it all' fit - --method mc < <(echo state,reward && yes A,1)
refused 1 'hold no data' fit - < <(echo s,r && yes '')
