# shellcheck shell=bash
# Completes truecost's commands and options from its own help. Anything else is a file.
_truecost() {
  local program=$1 word=$2 choices=""
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-h,\)\? \{0,8\}\(--[a-z-]\+\).*/\2/p')
  elif [[ $3 == sweep || $3 == --transform ]]; then
    choices=$("$program" sweep --help | sed -n '/^Transforms:/,/^$/s/^  \([a-z-]\+\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _truecost truecost
