run "echo 'collector: {}'"
expect '"data":\{"event":"view","listing":"42"\}'
stop
config 'write_keys:'
