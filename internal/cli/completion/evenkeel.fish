# Completion of evenkeel, for fish.
function __evenkeel_answer
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    type -q $program; and $program __complete $words "$typed" 2>/dev/null
end

complete -c evenkeel -e
complete -c evenkeel -f -a '(__evenkeel_answer)[2..]'
complete -c evenkeel -F -n 'contains files (__evenkeel_answer)[1]'
