starter
serve
run '--storm' 's/5s@3s/300ms@300ms/; s/12s/1s/'
expect 'storm'
skip '-seeds 8' "these are the package's own tests, run for longer"
