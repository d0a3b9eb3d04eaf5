# zsh reads this as its .zshenv. It puts ZDOTDIR back at once, so the user's files run as usual.

builtin typeset -g +x __ferropty_secret __ferropty_file
builtin printf '\e]6973;%s;0;hello\a' "$__ferropty_secret"
if [[ -n ${__ferropty_ZDOTDIR+set} ]]; then
  builtin export ZDOTDIR="$__ferropty_ZDOTDIR"
  builtin unset __ferropty_ZDOTDIR
else
  builtin unset ZDOTDIR
fi

builtin typeset -gi __ferropty_prompts=0 __ferropty_is_scheduled=0 __ferropty_is_running=0 __ferropty_is_repeat=0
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
  (( __ferropty_is_scheduled )) || builtin sched +0 '{ __ferropty_prompt && : } 2>/dev/null'
  __ferropty_is_scheduled=1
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

__ferropty_precmd() {
  { __ferropty_print pause; __ferropty_schedule } 2>/dev/null
}

__ferropty_last_precmd() {
  { __ferropty_prompt && :; __ferropty_unschedule } 2>/dev/null
}

__ferropty_preexec() {
  {
    __ferropty_is_running=1
    __ferropty_restore
    __ferropty_schedule
    __ferropty_print_text start "${1:-$3}"
  } 2>/dev/null
}

__ferropty_prompt() {
  local -i last=$?
  __ferropty_is_scheduled=0 __ferropty_is_running=0 __ferropty_is_repeat=0
  __ferropty_restore
  local previous=$__ferropty_mark
  __ferropty_mark=$'\e]6973;'"$__ferropty_secret;$(( ++__ferropty_prompts ));"
  __ferropty_install "$previous"
  # A function of this name runs before every hook, and so before our mark unless the sign has it.
  if [[ ! ( -o prompt_sp && -o prompt_cr ) && ${functions[precmd]-__ferropty_pause} != *__ferropty_pause* ]]; then
    functions[precmd]=$'{ __ferropty_pause && : } 2>/dev/null\n'${functions[precmd]}
  fi
  __ferropty_print_text cwd "$PWD"
  [[ -o zle ]] || __ferropty_print no-editor
  __ferropty_print "ready;0;$last"
  return last
}

# Puts our hooks back, since a command or a theme may have set these anew. Takes the previous mark.
__ferropty_install() {
  builtin emulate -L zsh
  precmd_functions=(__ferropty_precmd ${precmd_functions:#__ferropty_*} __ferropty_last_precmd)
  preexec_functions=(${preexec_functions:#__ferropty_preexec} __ferropty_preexec)
  # The sign for a missing newline is printed before any hook runs.
  local sign=${PROMPT_EOL_MARK-%B%S%#%s%b}
  PROMPT_EOL_MARK="%{${__ferropty_mark}pause"$'\a%}'${sign//"%{${1}pause"$'\a%}'}
  # No hook runs between the line editor and the report of a syntax error.
  POSTEDIT=${POSTEDIT//"${1}resume"$'\a'}${__ferropty_mark}resume$'\a'
  builtin typeset -g +x PROMPT_EOL_MARK POSTEDIT __ferropty_mark
  builtin zle -N __ferropty_load
  local keymap
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap '\e[24;8~' __ferropty_load
  done
}

__ferropty_load() {
  {
    # After an incomplete line, this key is pressed again at the new prompt.
    [[ $CONTEXT == start ]] || { builtin zle .send-break; return }
    # A pending vi operator takes the key for its motion, and undoes what it did. So it comes twice.
    if (( (__ferropty_is_repeat ^= 1) )); then
      builtin zle -U $'\e[24;8~'
      return
    fi
    [[ -f $__ferropty_file ]] || return 0
    local text="$(<"$__ferropty_file")"$'\n'
    local header=${text%%$'\n'*}
    [[ $header == "$__ferropty_secret "* ]] || return 0
    text=${text:${#header}+1}
    BUFFER=${text%$'\n'}
    CURSOR=${#BUFFER}
    # The command is to be read as in a script.
    : ${__ferropty_histchars=$histchars}
    histchars=$'\0\0#'
    [[ ! -o correct ]] || __ferropty_undo+=(correct)
    [[ ! -o correct_all ]] || __ferropty_undo+=(correct_all)
    [[ -o interactive_comments ]] || __ferropty_undo+=(no_interactive_comments)
    builtin setopt no_correct no_correct_all interactive_comments
    __ferropty_print "loaded;${header#* }"
  } 2>/dev/null
}

# A trap that fails makes zsh drop the rest of a list or a loop, whatever the job did. At a
# prompt it must succeed: after Ctrl-C in a loop of builtins, zsh 5.9 now and then runs nothing more
# until a trap has, and then a key is read.
TRAPURG() {
  builtin zle && return 0
  return $(( __ferropty_is_running ? 130 : 0 ))
}

builtin zmodload zsh/sched
__ferropty_schedule
[[ ! -r ${ZDOTDIR-~}/.zshenv ]] || builtin source "${ZDOTDIR-$HOME}/.zshenv"
