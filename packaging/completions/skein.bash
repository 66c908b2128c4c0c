# Completion of skein for bash. The program knows its own options.
# shellcheck shell=bash
_skein() {
  local line lines
  mapfile -t lines < <("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  COMPREPLY=()
  if [[ ${lines[0]:-} == :command* ]] && declare -F _command_offset >/dev/null; then
    _command_offset "${lines[0]#* }"
  elif [[ ${lines[0]:-} == :* ]]; then
    compopt -o default
  else
    for line in "${lines[@]}"; do COMPREPLY+=("${line%%$'\t'*}"); done
  fi
}
complete -F _skein skein
