tdpredict-learner 2
problem randomwalk
fingerprint 86f619adbba5bcf6
values action
gamma 1
trained 1
names 2
bias
slope
matrix 30
1
0
1
1
1
0.10000000000000001
2
0
1
2
1
0.20000000000000001
3
0
1
3
1
0.29999999999999999
4
0
1
4
1
0.40000000000000002
5
0
1
5
1
0.5
weights 5
0
1
2
10
20
checksum 0bf359cf2081f557
