# shellcheck shell=bash
# Bash completion for kpnc. The commands, options and choices come from its help.
_kpnc() {
  local program=$1 word=$2 previous=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE '/^  -/{s/^  ([^ ]+).*/\1/; s/,/ /g; p}')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -nE "/^  $previous [a-z][a-z0-9|-]*( |$)/{s/^  [^ ]+ ([^ ]+).*/\1/; s/[|]/ /g; p}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _kpnc kpnc
