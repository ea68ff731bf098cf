# Completion of evenkeel, for bash.
_evenkeel() {
	local words=() word kind line rest=${COMP_LINE:0:COMP_POINT} i
	# Bash splits words at "=" and ":". Join again those that no space parts.
	for ((i = 0; i <= COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		((i < COMP_CWORD)) || word=${rest#"${rest%%[![:space:]]*}"}
		if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then
			words+=("$word")
		else
			words[${#words[@]} - 1]+=$word
		fi
		rest=${rest#*"$word"}
	done
	# What stands before the part that bash replaces, such as "--format=".
	local kept=${words[${#words[@]} - 1]%"$2"}

	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r line _; do COMPREPLY+=("${line#"$kept"}"); done
	} < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
	[[ $kind == files ]] || compopt +o default 2>/dev/null
	return 0
}
complete -o default -F _evenkeel evenkeel
