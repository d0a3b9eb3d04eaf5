# The hooks that mark prompts and commands. Ours run first and last, with the user's in between.
#
# The prompts name the variable that holds the secret, so exporting them gives nothing away.

__ferropty_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__ferropty_prompts=0
__ferropty_mark=$'\e]6973;'"$__ferropty_secret;0;"
# The prompt sets these two, in an expansion of no length. One is the next entry's number.
__ferropty_history_number=
# The other is set from a prompt until a command starts.
__ferropty_awaits_typing=
# Set from our first hook until our last.
__ferropty_is_prompting=
__ferropty_status=0

# `&& :` keeps a failed status without tripping `set -e`, and the redirection hides `set -x`.
__ferropty_first='{ __ferropty_before_prompt && :; } 2>/dev/null'
__ferropty_last='{ __ferropty_after_prompt && :; } 3>&2 2>/dev/null'
__ferropty_ready='\[${__ferropty_mark:+${__ferropty_mark}ready;\#;$?\a${__ferropty_mark:__ferropty_history_number=\!,__ferropty_awaits_typing=1:0}}\]'
__ferropty_more='\[${__ferropty_mark:+${__ferropty_mark}more\a}\]'
__ferropty_input='\[${__ferropty_mark:+${__ferropty_mark}input\a}\]'
__ferropty_pause='${__ferropty_mark:+${__ferropty_mark}pause\a}'
__ferropty_start='${__ferropty_mark:+${__ferropty_mark}start;${__ferropty_awaits_typing:+$({ __ferropty_print_typed; } 2>/dev/null)}\a}'

__ferropty_print() {
  builtin printf '%s%s\a' "$__ferropty_mark" "$1" >/dev/tty
}

# Sets __ferropty_text.
__ferropty_encode() {
  __ferropty_text=${1:0:8000}
  __ferropty_text=${__ferropty_text//'%'/%25}
  local control code
  for code in 0{1,2,3,4,5,6,7,8,9,A,B,C,D,E,F} 1{0,1,2,3,4,5,6,7,8,9,A,B,C,D,E,F} 7F; do
    [[ $__ferropty_text == *[[:cntrl:]]* ]] || break
    builtin printf -v control "\\x$code"
    __ferropty_text=${__ferropty_text//$control/%$code}
  done
}

# Prints nothing for a command that was kept out of the history.
__ferropty_print_typed() {
  local entry number __ferropty_text
  entry=$(HISTTIMEFORMAT= builtin history 1)
  entry=${entry#"${entry%%[0-9]*}"}
  number=${entry%%[!0-9]*}
  [[ $number == "$__ferropty_history_number" ]] || return 0
  __ferropty_encode "${entry:${#number}+2}"
  builtin printf %s "$__ferropty_text"
}

__ferropty_before_prompt() {
  local status=$?
  if [[ -z $__ferropty_is_prompting ]]; then
    __ferropty_is_prompting=1 __ferropty_status=$status
    ((__ferropty_version >= 404)) || __ferropty_start_unseen
    __ferropty_awaits_typing=
    __ferropty_print pause
  fi
  return $status
}

__ferropty_after_prompt() {
  local status=$? __ferropty_text
  __ferropty_before_prompt || :
  __ferropty_is_prompting=
  __ferropty_install
  __ferropty_restore

  if [[ -n $__ferropty_lead ]]; then
    __ferropty_start_loaded
  else
    __ferropty_mark=$'\e]6973;'"$__ferropty_secret;$((++__ferropty_prompts));"
    __ferropty_encode "${PWD-}"
    __ferropty_print "cwd;$__ferropty_text"
    [[ -o emacs || -o vi ]] || __ferropty_print no-editor
    # The prompt and its mark go to stderr, of which 3 is a copy.
    [[ -t 3 ]] || { __ferropty_print no-editor; __ferropty_print "ready;0;$__ferropty_status"; }
  fi
  # `set -a` exports whatever is assigned.
  builtin export -n "${!__ferropty_@}"
  return $status
}

# Puts our hooks back, since a command or a theme may have set these variables anew.
__ferropty_install() {
  __ferropty_install_first
  __ferropty_install_last
  builtin shopt -s promptvars
  __ferropty_wrap PS1 "$__ferropty_ready" "$__ferropty_input"
  __ferropty_wrap PS2 "$__ferropty_more" "$__ferropty_input"
  ((__ferropty_version < 404)) || __ferropty_wrap PS0 "$__ferropty_pause" "$__ferropty_start"
}

# bash-preexec insists on the first and the last place, so there ours go just inside its own.
__ferropty_install_first() {
  case ${PROMPT_COMMAND-} in
    "$__ferropty_first"*) ;;
    '') PROMPT_COMMAND=$__ferropty_first ;;
    __bp_precmd_invoke_cmd*)
      [[ ${precmd_functions[0]-} == __ferropty_before_prompt ]] ||
        precmd_functions=(__ferropty_before_prompt ${precmd_functions[@]+"${precmd_functions[@]}"})
      ;;
    *)
      local line=$__ferropty_first$'\n'
      PROMPT_COMMAND=$line${PROMPT_COMMAND//"$line"}
      ;;
  esac
}

__ferropty_install_last() {
  local hook hooks=() line=$'\n'$__ferropty_last end=
  if ((__ferropty_version >= 501)); then
    for hook in "${PROMPT_COMMAND[@]}"; do
      case $hook in
        "$__ferropty_last") ;;
        __bp_interactive_mode | '__bp_install "$_"') end=$hook ;;
        *$'\n'__bp_interactive_mode) hooks+=("${hook%$'\n'*}") end=__bp_interactive_mode ;;
        *) hooks+=("$hook") ;;
      esac
    done
    PROMPT_COMMAND=("${hooks[@]}" "$__ferropty_last" ${end:+"$end"})
  else
    hook=${PROMPT_COMMAND%$'\n'__bp_interactive_mode}
    [[ $hook == *"$line" ]] || PROMPT_COMMAND=${hook//"$line"}$line${PROMPT_COMMAND:${#hook}}
    # A shell started from this one does not have our functions.
    builtin export -n PROMPT_COMMAND
  fi
}

__ferropty_wrap() {
  local prompt=${!1-}
  [[ $prompt != "$2"*"$3" ]] || return 0
  prompt=${prompt//"$2"}
  prompt=$2${prompt//"$3"}$3
  builtin eval "$1=\$prompt"
}

# Before 4.4 there is no PS0, so a DEBUG trap marks the start of a typed command.
__ferropty_debug() {
  local status=$?
  if [[ -n $__ferropty_awaits_typing && -z ${COMP_LINE-}${READLINE_POINT-} && $BASH_SUBSHELL == 0 &&
    $BASH_COMMAND != __ferropty_* ]]; then
    __ferropty_awaits_typing=
    __ferropty_print "start;$(__ferropty_print_typed)"
  fi
  return $status
}

# That trap misses a command that is all in a subshell.
__ferropty_start_unseen() {
  [[ -n $__ferropty_awaits_typing && -z $__ferropty_lead ]] || return 0
  local typed
  typed=$(__ferropty_print_typed)
  [[ -z $typed ]] || __ferropty_print "start;$typed"
}

# Sets __ferropty_text to the action in the output of `trap -p`.
__ferropty_read_trap() {
  builtin eval "builtin set -- $1"
  __ferropty_text=${3-}
}

if ((__ferropty_version < 404)); then
  __ferropty_read_trap "$(builtin trap -p DEBUG)"
  # Both forms keep $_. The user's trap gets $? too, and without one ours must not fail.
  if [[ -n $__ferropty_text ]]; then
    builtin trap '{ __ferropty_debug "$_" && : "$_"; } 2>/dev/null; '"$__ferropty_text" DEBUG
  else
    builtin trap '{ __ferropty_debug "$_" || : "$_"; } 2>/dev/null' DEBUG
  fi
fi

# `source ~/.bashrc` may replace all of our hooks at once.
if [[ -z $(builtin trap -p RETURN) ]]; then
  builtin trap '{ [[ -n ${FUNCNAME-} ]] || __ferropty_install; } 2>/dev/null' RETURN
fi

