# fish reads this after the user's own files. It must work in fish 3.3 and later.

set -g __ferropty_prompts 0
set -g __ferropty_status 0

function __ferropty_marks
    builtin printf '\e]6973;'$__ferropty_secret';'$__ferropty_prompts';%s\a' $argv
end

# A resize can interrupt fish's write.
function __ferropty_print
    __ferropty_marks "$argv" >/dev/tty; or __ferropty_marks "$argv" >/dev/tty
end

function __ferropty_print_text --argument-names kind text
    __ferropty_print "$kind;"(string join -- %0A (string escape --style=url -- (string sub --length 5000 -- $text)))
end

function __ferropty_postexec --on-event fish_postexec
    set -l last $status $status_generation
    # Some commands, such as `set` and a background job, leave $status as it was.
    set -g __ferropty_status $last[1]
    if set -q last[2]; and test $last[2] = "$__ferropty_generation"
        set __ferropty_status 0
    end
    __ferropty_end_command
end

# An interrupt may cut this short before it waits. The next hook then does it again.
function __ferropty_end_command
    set --erase __ferropty_is_running
    set --erase __ferropty_reader
    if set -q __ferropty_must_wait; and test $__ferropty_release = signal
        # An interrupt that came while the shell is stopped would make it skip all its hooks.
        function __ferropty_ignore --on-signal INT
        end
        # fish has no `kill` of its own, and an interrupt may end this one. If fish wrote these marks, it
        # would complain of an interrupted write in the command's output.
        while true
            __ferropty_marks pause wait | /bin/sh -c 'read -r marks; printf %s "$marks" >/dev/tty; kill -STOP $PPID'
            test $status -gt 128; or break
        end
        functions --erase __ferropty_ignore
        __ferropty_print released
    else
        __ferropty_print pause
    end
    set --erase __ferropty_must_wait
    if set -q __ferropty_interrupt_handlers
        string join \n -- $__ferropty_interrupt_handlers | source
        set --erase __ferropty_interrupt_handlers
    end
end

# Handlers run in the order of their definition. Ours must be the last before a command, and the
# first after it.
function __ferropty_order_handlers
    set -l handlers (functions --handlers-type generic | string match --regex '^fish_p(?:re|ost)exec .*')
    test "$handlers" = "$__ferropty_handlers"; and set -q __ferropty_handlers; and return
    for name in (string replace --filter 'fish_postexec ' '' -- $handlers)
        test $name = __ferropty_postexec; or functions -- $name | source
    end
    function __ferropty_preexec --on-event fish_preexec
        set -g __ferropty_generation $status_generation
        # An interrupt may cancel the handler that would set this.
        set -g __ferropty_status 130
        set -g __ferropty_is_running
        set --erase __ferropty_is_announced
        __ferropty_print_text start $argv[1]
    end
    set -g __ferropty_handlers (functions --handlers-type generic | string match --regex '^fish_p(?:re|ost)exec .*')
end

# Does the work of a handler that an interrupt has cancelled.
function __ferropty_catch_up --argument-names last
    set -q __ferropty_is_running; and test $last -ne 0; and set -g __ferropty_status $last
    set -q __ferropty_is_running; or set -q __ferropty_must_wait; and __ferropty_end_command
end

function __ferropty_prompt --on-event fish_prompt
    __ferropty_catch_up $status
    set --erase __ferropty_command
    set -g __ferropty_prompts (math $__ferropty_prompts + 1)
    set -g __ferropty_is_announced
    __ferropty_order_handlers
    for mode in default insert visual replace replace_one
        if string match --quiet '3.*' $version
            bind --mode $mode \e\[24\;8~ __ferropty_load
        else
            bind --mode $mode ctrl-alt-shift-f12 __ferropty_load
        end
    end
    __ferropty_announce
end

# Our key repeats this, since Ctrl-C may have discarded it.
function __ferropty_announce
    __ferropty_print_text cwd $PWD
    __ferropty_print "ready;0;$__ferropty_status"
end

# A command that begins with a comment is named `fish`, as the prompt is.
function __ferropty_is_in_question
    test (status current-command) != fish; and return
    set -q __ferropty_reader; and test $status_generation = $__ferropty_generation
end

function __ferropty_load
    set -l last $status
    if set -q __ferropty_is_running; or set -q __ferropty_must_wait
        if __ferropty_is_in_question
            __ferropty_print asks
            return
        end
        # This prompt's hooks have not run. The user's come first, and would get the command's interrupts.
        __ferropty_catch_up $last
        commandline --replace ''
        commandline --function execute
        return
    end
    if not test -f $__ferropty_file
        # Ctrl-C may also have ended the hook that counts the prompts.
        set -q __ferropty_is_announced; or __ferropty_prompt
        __ferropty_announce
        return
    end
    set -l header
    set -l again
    begin
        read --array header
        read --global --unexport --null __ferropty_command
    end <$__ferropty_file
    test "$header[1]" = $__ferropty_secret; or return
    __ferropty_print "loaded;$header[2]"
    if not begin; test -f $__ferropty_file; and read --array again <$__ferropty_file; and test "$again" = "$header"; end
        __ferropty_print "unloaded;$header[2]"
        return
    end
    set -g __ferropty_must_wait
    # The line editor takes time in the square of a line's length, and would keep one that has a syntax
    # error or lacks its end. eval reports those, and runs nothing.
    test (string length -- "$__ferropty_command") -le 8000
    and commandline --replace -- "$__ferropty_command"
    and commandline --is-valid 2>/dev/null
    or begin
        __ferropty_show "$__ferropty_command"
        commandline --replace ' eval $__ferropty_command'
    end
    commandline --function execute
end

# For whoever watches the terminal.
function __ferropty_show
    builtin printf '\r\e[K%s\n' (string sub --length 2000 -- $argv[1] | string replace --all --regex '[\x01-\x08\x0b-\x1f\x7f]' '?') >/dev/tty
end

# An interrupt makes fish drop the rest of a list or a loop, unless it has a handler for that. `read`
# forgets one that came while it waited, but not one that comes during this function.
function __ferropty_abandon --on-signal URG
    set -q __ferropty_is_running; or return 0
    set -g __ferropty_must_wait
    set -l handlers (functions --handlers-type signal | string replace --filter --regex '^(?:SIG)?INT ' '')
    if set -q handlers[1]
        set -g __ferropty_interrupt_handlers (functions -- $handlers)
        functions --erase -- $handlers
    else if test "$__ferropty_reader" != (status current-command)
        return 0
    end
    /bin/sh -c 'kill -INT $PPID'
end

function __ferropty_note_read --on-event fish_read
    set -g __ferropty_reader (status current-command)
end

__ferropty_print hello
