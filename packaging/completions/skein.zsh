#compdef skein
# Completion of skein for zsh. The program knows its own options.
local -a lines
lines=(${(f)"$(${(Q)words[1]} complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
case $lines[1] in
  :files) _files ;;
  :command*)
    local -i skipped=${lines[1]#* }
    shift $skipped words
    (( CURRENT -= skipped ))
    _normal
    ;;
  *)
    lines=(${lines/$'\t'/:})
    lines=(${lines%:})
    _describe skein lines
    ;;
esac
