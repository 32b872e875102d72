# Bash completion for cachetrial. It reads the program's own --help, and needs nothing from bash-completion.

# What may follow a flag, from the way that the help spells its value: a choice such as s|ms, a folder, or else any file.
_cachetrial_value() {
    local help=$1 flag=$2 word=$3 line pattern='^  ((-.), )?(--[a-z-]+)=([^ ]+)'
    while IFS= read -r line; do
        [[ $line =~ $pattern && ($flag == "${BASH_REMATCH[2]:--}" || $flag == "${BASH_REMATCH[3]}") ]] || continue
        case ${BASH_REMATCH[4]} in
        DIR | BUILD) compopt -o dirnames 2>/dev/null ;;
        *[!a-z\|-]*) compopt -o default 2>/dev/null ;;
        *) mapfile -t COMPREPLY < <(compgen -W "${BASH_REMATCH[4]//|/ }" -- "$word") ;;
        esac
        return 0
    done <<<"$help"
    return 1
}

_cachetrial() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} help choices
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        choices="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p') --help --version"
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
        return
    fi

    help=$("$program" help "$command" 2>/dev/null)
    # Bash splits --flag=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $previous == -?* ]] && _cachetrial_value "$help" "$previous" "$word" && return

    if [[ $word == -* ]]; then
        choices=$(sed -n 's/^  \(\(-.\), \)\?\(--[a-z-]*\).*/\2 \3/p' <<<"$help")
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
        return
    fi
    choices=$(sed -n 's/^Bundled suites: //p' <<<"$help")
    if [[ $choices ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word"; compgen -f -X '!*.ini' -- "$word")
        compopt -o filenames -o plusdirs 2>/dev/null
    fi
    compopt -o default 2>/dev/null || true
}

complete -F _cachetrial cachetrial
