#compdef dragoman
# Completion for dragoman. In ~/.zshrc, after compinit: eval "$(dragoman completion zsh)"
_dragoman() {
    local -a answer whole unfinished
    local row word line="${words[1,CURRENT-1]} $PREFIX"
    answer=("${(@f)$(${(Q)~words[1]} completion zsh --line "$line" 2>/dev/null)}")
    if [[ $answer[1] == files ]]; then
        compset -P '--[^=]##='
        _files
        return
    fi
    for row in "${(@)answer[2,-1]}"; do
        word=${row%%$'\t'*}
        row=${word//:/\\:}${${row#*$'\t'}:+:${row#*$'\t'}}
        if [[ $word == *[:/] ]]; then unfinished+=("$row"); else whole+=("$row"); fi
    done
    _describe dragoman whole -- unfinished -S ''
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _dragoman "$@"
else
    compdef _dragoman dragoman
fi
