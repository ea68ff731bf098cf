starter
serve
run '/reload'
expect '"services":'
skip 'go build -ldflags' 'the binary under test is built in just this way'
