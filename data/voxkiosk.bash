# shellcheck shell=bash
# Completion for voxkiosk. It reads the commands, options and choices from --help.

_voxkiosk_words() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$2")
}

_voxkiosk() {
	local program=$1 word=$2 previous=$3 commands command='' help
	COMPREPLY=()
	# Bash splits --key=value into three words.
	if [ "$word" = = ]; then
		word=
	elif [ "$previous" = = ]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	commands=$("$program" --help 2>/dev/null | grep '^  [a-z]')
	if [ "$COMP_CWORD" -gt 1 ]; then
		command=$(awk -v name="${COMP_WORDS[1]}" '$1 == name { print $1 }' <<<"$commands")
	fi
	help=$("$program" "${command:-run}" --help 2>/dev/null)

	if [[ $word == -* ]]; then
		_voxkiosk_words "$(sed -n 's/^.\{6\}\(--[a-z-]*\) .*/\1/p' <<<"$help")" "$word"
	elif [[ $previous == --* ]]; then
		_voxkiosk_words "$(grep -A1 -F -- " $previous " <<<"$help" |
			sed -n 's/^ *choices: //p')" "$word"
	elif [ "$COMP_CWORD" -eq 1 ]; then
		_voxkiosk_words "$(awk '{ print $1 }' <<<"$commands")" "$word"
	elif [ "$COMP_CWORD" -eq 2 ]; then
		_voxkiosk_words "$(sed -n "s/^  $command .*: //p" <<<"$commands")" "$word"
	fi
}

# Where nothing matches, file names are offered.
complete -o default -F _voxkiosk voxkiosk
