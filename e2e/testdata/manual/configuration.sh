starter
secrets SUPPORT_TOKEN
config 'name: support'
printf 'lisen: 127.0.0.1:8080\n\n\n\n\n\n\ndrain:\n  timeout: 30\n' >evenkeel.yaml
run_faulty '$ evenkeel config check'
expect 'line 1: unknown key "lisen"; did you mean "listen"\?' 'line 9: drain.timeout: 30 needs a unit, such as 30s or 30ms' '^2 faults'
