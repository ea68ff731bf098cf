starter
config 'tiles:' 'delivery: {tariffs: ./tariffs}'
skip 'ssh -L' 'it needs another machine'
