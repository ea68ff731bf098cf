#compdef evenkeel
# Completion of evenkeel, for zsh.
_evenkeel() {
	local -a answer offered
	local line
	answer=("${(@f)$(${~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
	if [[ $answer[1] == files ]]; then
		compset -P '--[^=]#='
		_files
		return
	fi
	for line in "${(@)answer[2,-1]}"; do
		offered+=("${${line/$'\t'/:}%:}")
	done
	_describe evenkeel offered
}

if [[ $funcstack[1] == _evenkeel ]]; then # loaded from $fpath
	_evenkeel "$@"
else
	compdef _evenkeel evenkeel
fi
