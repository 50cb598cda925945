# shellcheck shell=bash
# Completion for the unseen programs.  Commands and options come from their --help.

_unseen() {
    local program=$1 current=$2 previous=$3 command='' operands=0 help words i
    [[ $program == *unseen-admin ]] && program=${program%admin}ctl
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $program == *unseen-ctl ]]; then
        for ((i = 1; i < COMP_CWORD; i++)); do
            case ${COMP_WORDS[i]} in
            -c | -d | --config | --state-dir | =)
                [[ ${COMP_WORDS[i + 1]} == = ]] || ((++i))
                ;;
            -*) ;;
            *) ((operands++)) || command=${COMP_WORDS[i]} ;;
            esac
        done
    fi
    help=$("$program" --help ${command:+"$command"} 2>/dev/null)

    # An empty reply leaves it to the shell, which offers file names.
    COMPREPLY=()
    if [[ $previous == -* ]] && grep -Eq -e "^ +(-., )?$previous(, --[a-z-]+)? [A-Z]" <<<"$help"; then
        return
    elif [[ $current == -* ]]; then
        words=$(sed -En 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")
    elif ((operands == 0)); then
        words=$(sed -En 's/^  ([a-z]+) .*/\1/p' <<<"$help")
    elif ((operands == 1)); then
        words=$(sed -n '1s/.*OPTION//p' <<<"$help" | grep -Eo '[a-z]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _unseen unseen-admin unseen-ctl unseen-pull unseen-push unseen-serve
