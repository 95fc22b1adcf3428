tdpredict-learner 2
problem one.csv
fingerprint cd5e9c88608de7c0
values action
gamma 1
trained 3
weights 2
0
0.625
vector q1
0
0.75
vector q2
0
0.5
checksum 1891074a6418f1f9
