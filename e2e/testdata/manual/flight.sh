config 'flight: {}' 'collector: {}'
serve
run 'first+look' 's/go tool trace/go tool trace -d=footprint/' # which opens no browser
expect 'Event +Bytes' 'Type: inuse_space'
