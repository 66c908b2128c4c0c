# Completion of skein for fish. The program knows its own options.
function __skein_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token)
    set -l lines ($words[1] complete $words[2..] "$typed" 2>/dev/null)
    switch "$lines[1]"
        case :files
            __fish_complete_path "$typed"
        case ':command *'
            set -l first (math (string split ' ' $lines[1])[2] + 1)
            complete --do-complete (string join ' ' -- (string escape -- $words[$first..]) "$typed")
        case '*'
            string join \n -- $lines
    end
end
complete --command skein --no-files --arguments '(__skein_complete)'
