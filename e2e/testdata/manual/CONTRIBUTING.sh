skip 'go test' 'that is what is running'
