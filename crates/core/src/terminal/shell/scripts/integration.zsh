# zsh reads this as its .zshenv. It puts ZDOTDIR back at once, so the user's files run as usual.
#
# No pattern in `[[ ]]` may have a variable. If an interrupt comes as it is expanded, zsh keeps it
# unexpanded for good.

builtin typeset -g +x __ferropty_secret __ferropty_file
builtin printf '\e]6973;%s;0;hello\a' "$__ferropty_secret"
if [[ -n ${__ferropty_ZDOTDIR+set} ]]; then
  builtin export ZDOTDIR="$__ferropty_ZDOTDIR"
  builtin unset __ferropty_ZDOTDIR
else
  builtin unset ZDOTDIR
fi

builtin typeset -gi __ferropty_prompts=0 __ferropty_status=0 __ferropty_is_scheduled=0 __ferropty_is_running=0 __ferropty_is_repeat=0
# The command may get input or signals from us until it has been heard to end.
builtin typeset -gi __ferropty_must_wait=0 __ferropty_is_abandoned=0
# From our last hook until a line is entered.
builtin typeset -gi __ferropty_is_announced=0
builtin typeset -g __ferropty_mark=$'\e]6973;'"$__ferropty_secret;0;"
# The options to turn back once a loaded command has been read.
builtin typeset -ga __ferropty_undo

__ferropty_print() {
  builtin print -rn -- "$__ferropty_mark$1"$'\a' >/dev/tty
}

__ferropty_print_text() {
  builtin emulate -L zsh -o extended_glob
  local MATCH MBEGIN MEND text=${2[1,8000]}
  __ferropty_print "$1;${text//(#m)[%$'\0'-$'\x1f\x7f']/%${(l:2::0:)$(([##16]#MATCH))}}"
}

# A scheduled command runs before the next prompt even if our hooks have been removed.
__ferropty_schedule() {
  (( __ferropty_is_scheduled )) || builtin sched +0 '{ __ferropty_prompt_if_due $? && :; } 2>/dev/null'
  __ferropty_is_scheduled=1
}

# It also runs when a command uses the line editor, as `select` and `vared` do.
__ferropty_prompt_if_due() {
  if [[ ${ZSH_EVAL_CONTEXT-} == toplevel:* ]]; then
    __ferropty_is_scheduled=0
  else
    __ferropty_prompt $1
  fi
}

# Unlike a hook, that command would change $_ and $pipestatus.
__ferropty_unschedule() {
  builtin emulate -L zsh
  local -i place=${zsh_scheduled_events[(I)*__ferropty_prompt*]}
  (( ! place )) || builtin sched -$place
}

__ferropty_restore() {
  (( ! $#__ferropty_undo )) || builtin setopt "${__ferropty_undo[@]}"
  __ferropty_undo=()
  histchars=${__ferropty_histchars-$histchars}
  builtin unset __ferropty_histchars
}

__ferropty_pause() {
  local -i last=$?
  __ferropty_print pause
  return last
}

# An interrupt may cut this short before it waits. The next hook then does it again.
__ferropty_end_command() {
  # After an interrupt, zsh skips the trap that would have said so.
  (( ! $? )) || __ferropty_is_abandoned=1
  __ferropty_is_running=0
  __ferropty_print pause
  (( ! __ferropty_must_wait )) || [[ $__ferropty_release != signal ]] || __ferropty_wait
  __ferropty_must_wait=0 __ferropty_is_abandoned=0
}

__ferropty_wait() {
  builtin emulate -L zsh
  # An interrupt that came while the shell is stopped would make it skip all its hooks.
  builtin trap '' INT
  __ferropty_print wait
  builtin kill -STOP $$
  # After a job, zsh takes the terminal's modes as they are, and we may have just put them back.
  (( ! __ferropty_is_abandoned )) || ( : )
  # If an interrupt made zsh skip its hooks, this runs in the line editor, which must set its modes again.
  ! builtin zle || builtin zle -I
  __ferropty_print released
}

__ferropty_precmd() {
  { __ferropty_end_command; __ferropty_schedule } 2>/dev/null
}

__ferropty_last_precmd() {
  { __ferropty_prompt && :; __ferropty_unschedule } 2>/dev/null
}

__ferropty_preexec() {
  {
    __ferropty_restore
    __ferropty_schedule
    __ferropty_is_announced=0
    (( ${+__ferropty_command} )) || __ferropty_begin "${1:-$3}" || :
  } 2>/dev/null
}

__ferropty_begin() {
  local -i last=$?
  __ferropty_is_running=1
  __ferropty_print_text start "$1"
  return last
}

__ferropty_prompt() {
  local -i last=${1-$?}
  (( ! __ferropty_is_running && ! __ferropty_must_wait )) || __ferropty_end_command
  __ferropty_is_scheduled=0 __ferropty_is_repeat=0
  __ferropty_restore
  builtin unset __ferropty_command
  __ferropty_mark=$'\e]6973;'"$__ferropty_secret;$(( ++__ferropty_prompts ));"
  __ferropty_install
  functions[TRAPURG]='__ferropty_abandon; return $?'
  # A function of this name runs before every hook, and so before our mark unless the sign has it.
  if [[ ! ( -o prompt_sp && -o prompt_cr ) && ${functions[precmd]-__ferropty_pause} != *__ferropty_pause* ]]; then
    functions[precmd]=$'{ __ferropty_pause && :; } 2>/dev/null\n'${functions[precmd]}
  fi
  __ferropty_status=$last __ferropty_is_announced=1
  __ferropty_announce
  return last
}

# Our key repeats this, since Ctrl-C may have discarded it.
__ferropty_announce() {
  __ferropty_print_text cwd "$PWD"
  [[ -o zle ]] || __ferropty_print no-editor
  __ferropty_print "ready;0;$__ferropty_status"
}

# Puts our hooks back, since a command or a theme may have set these anew.
__ferropty_install() {
  builtin emulate -L zsh
  precmd_functions=(__ferropty_precmd ${precmd_functions:#__ferropty_*} __ferropty_last_precmd)
  preexec_functions=(${preexec_functions:#__ferropty_preexec} __ferropty_preexec)
  # The sign for a missing newline is printed before any hook runs.
  local sign=${PROMPT_EOL_MARK-%B%S%#%s%b}
  PROMPT_EOL_MARK="%{${__ferropty_mark}pause"$'\a%}'${(S)sign//$'%{\e]6973;'*$'pause\a%}'}
  builtin typeset -g +x PROMPT_EOL_MARK __ferropty_mark
  builtin zle -N __ferropty_load
  local keymap
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap '\e[24;8~' __ferropty_load
  done
}

__ferropty_load() {
  {
    [[ $CONTEXT != vared ]] || { __ferropty_print asks; return 0 }
    # After an incomplete line, or at a prompt whose hooks have not run, a new prompt comes first.
    [[ $CONTEXT == start ]] && (( __ferropty_is_announced )) || { builtin zle .send-break; return }
    # A pending vi operator takes the key for its motion, and undoes what it did. So it comes twice.
    if (( (__ferropty_is_repeat ^= 1) )); then
      builtin zle -U $'\e[24;8~'
      return
    fi
    __ferropty_read_command || return 0
    # The command is to be read as in a script.
    : ${__ferropty_histchars=$histchars}
    histchars=$'\0\0#'
    [[ ! -o correct ]] || __ferropty_undo+=(correct)
    [[ ! -o correct_all ]] || __ferropty_undo+=(correct_all)
    [[ -o interactive_comments ]] || __ferropty_undo+=(no_interactive_comments)
    builtin setopt no_correct no_correct_all interactive_comments
    __ferropty_must_wait=1 __ferropty_is_announced=0
    builtin zle .accept-line
  } 2>/dev/null
}

# Puts it on the line.
__ferropty_read_command() {
  [[ -f $__ferropty_file ]] || { __ferropty_announce; return 1 }
  local header again text
  { IFS= builtin read -r header && text=$(<"$__ferropty_file") } <"$__ferropty_file" || return
  builtin test "${header%% *}" = "$__ferropty_secret" || return
  text=${text:${#header}+1}
  __ferropty_is_well_formed "${header#* }" || return
  __ferropty_print "loaded;${header#* }"
  if ! { IFS= builtin read -r again <"$__ferropty_file" && builtin test "$again" = "$header" }; then
    __ferropty_print "unloaded;${header#* }"
    return 1
  fi
  # The line editor and its plugins take time in the square of a line's length.
  if (( ${#text} > 8000 )); then
    __ferropty_show "$text"
    # It starts only once eval has parsed it. An interrupt before that can make zsh read on from the terminal.
    builtin typeset -g +x __ferropty_command='{ __ferropty_begin "" && :; } 2>/dev/null; '$text
    text=' eval "$__ferropty_command"'
  fi
  # The empty line ends a trailing backslash.
  [[ $text != *\\ ]] || text+=$'\n'
  BUFFER=$text
  CURSOR=${#BUFFER}
}

# Parses the command without running it. Takes its id.
#
# The end of a text is enough for a here-document and after `&&`, where a prompt would ask for more. So
# a word after it must come out as a command of its own.
__ferropty_is_well_formed() {
  local complaint ending=$'\n\t__ferropty_end'
  builtin test "$(functions[__ferropty_check]=$text$'\n'$ending; builtin print -r -- "${functions[__ferropty_check][-16,-1]}")" != "$ending" || return 0
  complaint=$({ functions[__ferropty_check]=$text } 2>&1)
  complaint=${${complaint%%$'\n'*}#*: }
  complaint="zsh: ${complaint:-parse error: the command is incomplete}"
  __ferropty_show "$text"
  __ferropty_show "$complaint"
  __ferropty_print_text "refused;$1;1" "$complaint"
  return 1
}

# For whoever watches the terminal.
__ferropty_show() {
  builtin zle -I
  builtin print -r -- "${${1:0:2000}//[$'\1'-$'\b'$'\v'-$'\x1f\x7f']/?}" >/dev/tty
}

# A trap that fails makes zsh drop the rest of a list or a loop, whatever the job did. At a
# prompt it must succeed, for `revive` in zsh.rs.
__ferropty_abandon() {
  local -i last=$?
  (( __ferropty_is_running )) && ! builtin zle || return 0
  __ferropty_print "job;$last"
  __ferropty_must_wait=1 __ferropty_is_abandoned=1
  [[ ! -o err_exit ]] || { __ferropty_undo+=(err_exit); builtin unsetopt err_exit }
  # `source` and `eval` survive a trap that fails, but not an interrupt.
  if [[ $ZSH_EVAL_CONTEXT == *:(file|eval):* ]]; then
    builtin setopt local_options local_traps
    builtin trap - INT
    builtin kill -INT $$
  fi
  return 130
}

builtin zmodload zsh/sched
__ferropty_schedule
[[ ! -r ${ZDOTDIR-~}/.zshenv ]] || builtin source "${ZDOTDIR-$HOME}/.zshenv"
