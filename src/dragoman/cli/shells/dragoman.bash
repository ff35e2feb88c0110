# Completion for dragoman. In ~/.bashrc: eval "$(dragoman completion bash)"
_dragoman() {
    local line=${COMP_LINE:0:COMP_POINT} kind word meaning
    # Bash replaces only $2, the part of the word after its last = or :.
    local kept=${line##*[[:space:]]}
    kept=${kept%"$2"}
    kept=${kept//[\"\']/}
    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r word meaning; do
            COMPREPLY+=("${word#"$kept"}")
        done
    } < <("${1/#\~/$HOME}" completion bash --line "$line" 2>/dev/null)
    # With no words, bash offers files. The bash of macOS has no compopt to prevent that.
    [[ $kind == words ]] && compopt +o default 2>/dev/null
    [[ ${COMPREPLY[0]-} == *[:/] ]] && compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _dragoman dragoman
