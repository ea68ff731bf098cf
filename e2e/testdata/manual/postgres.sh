starter
need openssl pgbouncer
run 'initdb'
await_port 6544
save '# evenkeel.yaml' evenkeel.yaml
run 'delivery publish'
expect '"id":"903"'
