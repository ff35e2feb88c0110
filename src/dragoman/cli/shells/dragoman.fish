# Completion for dragoman. In ~/.config/fish/config.fish: dragoman completion fish | source
function __dragoman_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l program (commandline --current-process --tokenize --cut-at-cursor)[1]
    set -l answer ($program completion fish --line "$line" 2>/dev/null)
    if test "$answer[1]" = files
        # A command that does not exist gets fish's own completion of paths.
        complete --do-complete "__dragoman_path "(commandline --current-token --cut-at-cursor)
    else
        string join \n -- $answer[2..-1]
    end
end
complete --command dragoman --no-files --arguments '(__dragoman_complete)'
