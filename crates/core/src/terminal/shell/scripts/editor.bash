# The key that loads a command into the line editor, and the signal that gives a command up.

# Before 4.4: set from the key until the hooks that run just before the command.
__ferropty_lead=
__ferropty_newline=$'\n'
# What to do at the next prompt, to put back what was changed for one command.
__ferropty_undo=

# Sets __ferropty_text to the command, and answers. Fails if there is none.
__ferropty_read_command() {
  local IFS=' ' secret id TMOUT=
  [[ -f $__ferropty_file ]] || return
  { builtin read -r secret id && { IFS= builtin read -r -d '' __ferropty_text || :; }; } <"$__ferropty_file" || return
  [[ $secret == "$__ferropty_secret" ]] || return
  if [[ $__ferropty_text == *PROMPT_COMMAND* ]]; then
    # It may remove all of our hooks at once.
    __ferropty_text+=$'\n''__ferropty_reinstall && :'
  fi
  [[ $__ferropty_text != *$'\n'* ]] || __ferropty_join_lines
  __ferropty_print "loaded;$id;${0##*/}"
}

__ferropty_reinstall() {
  local status=$?
  __ferropty_install
  return $status
}

# bash takes each line for a command of its own, and would run the rest after an interrupt.
__ferropty_join_lines() {
  local has_code=$'(^|\n)[[:blank:]]*[^#[:space:]]' quote="'\\''"
  [[ $__ferropty_text =~ $has_code ]] || return 0
  if __ferropty_is_malformed; then
    # At a prompt, bash goes on with the line after an error. This reports it, and runs nothing.
    __ferropty_text="( eval '( { "${__ferropty_text//\'/$quote}$'\n\n'"} )' )"
  elif [[ $__ferropty_text == *extglob* || $__ferropty_text == *alias\ * ]]; then
    # These change how the next line is parsed, and eval parses one line at a time.
    __ferropty_text="eval '"${__ferropty_text//\'/$quote}"'"
  else
    # The empty line ends a trailing backslash.
    __ferropty_text='{ '$__ferropty_text$'\n\n}'
  fi
}

# Parses the command without running it. One that is only incomplete does not count.
__ferropty_is_malformed() {
  local complaint
  complaint=$(
    LC_ALL=C
    [[ $__ferropty_text != *extglob* ]] || builtin shopt -s extglob
    builtin eval "builtin exit 0; ( { $__ferropty_text"$'\n\n} )' 2>&1
  ) && return 1
  complaint=${complaint%%\`*}
  [[ $complaint != *'unexpected EOF'* && $complaint != *end[-\ ]of[-\ ]file* ]]
}

__ferropty_expect_loaded() {
  __ferropty_awaits_typing=
  if [[ -o histexpand ]]; then
    builtin set +H
    __ferropty_undo+='builtin set -H;'
  fi
}

__ferropty_restore() {
  builtin eval "$__ferropty_undo"
  __ferropty_undo=
}

__ferropty_load() {
  local __ferropty_text
  __ferropty_read_command || return 0
  __ferropty_install
  __ferropty_expect_loaded
  READLINE_LINE=$__ferropty_text
  READLINE_POINT=${#READLINE_LINE}
}

# Old versions cannot set the line, so the key types an expression and expands it. The empty line
# that this puts first makes the hooks run, and they call __ferropty_start_loaded.
__ferropty_print_command() {
  local status=$? __ferropty_text
  __ferropty_read_command && builtin printf %s "$__ferropty_text"
  return $status
}

__ferropty_start_loaded() {
  __ferropty_lead=
  __ferropty_expect_loaded
  __ferropty_print 'start;'
}

__ferropty_bind() {
  local keymap insert
  for keymap in emacs vi-insert vi-command; do
    if ((__ferropty_version >= 404)); then
      builtin bind -m $keymap -x '"\e[24;8~": { __ferropty_load "$_"; } 2>/dev/null'
    else
      # In vi mode, a key inside a macro cannot begin with Escape.
      [[ $keymap == vi-command ]] && insert=i || insert=
      builtin bind -m $keymap '"\036a": kill-whole-line'
      builtin bind -m $keymap '"\036b": shell-expand-line'
      builtin bind -m $keymap '"\e[24;8~": "'$insert'\036a\"${__ferropty_lead:=$__ferropty_newline}$(__ferropty_print_command)\"\036b"'
    fi
  done
}

# An interrupt of its own makes bash drop the rest of a list or a loop, whatever the job did.
__ferropty_abandon() {
  # Without a substitution first, 4.4 and 5.0 may leave the terminal to a job just begun, and exit.
  local saved=
  ((__ferropty_version < 400)) || saved=$(builtin trap -p INT)
  __ferropty_install
  # Older versions would die of the signal after a trap had reset it. There, `break` has to do.
  if ((__ferropty_version >= 501)); then
    __ferropty_undo+=$saved$'\n'
    builtin trap - INT
  fi
  builtin kill -INT $$
}

__ferropty_bind 2>/dev/null
builtin trap '__ferropty_abandon; builtin break 1000 2>/dev/null' URG
__ferropty_install
builtin export -fn $(builtin compgen -A function __ferropty_)
builtin eval "$__ferropty_aliases"
builtin unset __ferropty_aliases
