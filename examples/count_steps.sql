SELECT state, next_state, done AS terminated, AVG(reward) AS reward, COUNT(*) AS weight
FROM log
GROUP BY state, next_state, done;
