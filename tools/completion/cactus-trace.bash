# Bash completion for cactus-trace. The candidates come from the command: see cli/complete.c.

_cactus_trace() {
    local word=${COMP_WORDS[COMP_CWORD]} candidate
    local -a before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")

    [[ $word == = ]] && word=
    COMPREPLY=()
    while IFS= read -r candidate; do
        if [[ $candidate == '<files>' ]]; then
            compopt -o default 2>/dev/null
        elif [[ $candidate == "$word"* ]]; then
            printf -v candidate %q "$candidate"
            COMPREPLY+=("$candidate")
        fi
    done < <("${1/#\~\//$HOME/}" --internal-complete "$word" "${before[@]}" 2>/dev/null)
}

complete -F _cactus_trace cactus-trace
