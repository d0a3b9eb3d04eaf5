# fish reads this after the user's own files. It must work in fish 3 and 4.

set -g __ferropty_prompts 0
set -g __ferropty_status 0

function __ferropty_print
    builtin printf '\e]6973;%s;%s;%s\a' $__ferropty_secret $__ferropty_prompts "$argv" >/dev/tty
end

function __ferropty_print_text --argument-names kind text
    __ferropty_print "$kind;"(string join %0A (string escape --style=url -- (string sub --length 5000 -- $text)))
end

function __ferropty_postexec --on-event fish_postexec
    set -g __ferropty_status $status
    set -e __ferropty_is_running
    __ferropty_print pause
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
        set -g __ferropty_is_running
        __ferropty_print_text start $argv[1]
    end
    set -g __ferropty_handlers (functions --handlers-type generic | string match --regex '^fish_p(?:re|ost)exec .*')
end

function __ferropty_prompt --on-event fish_prompt
    # In some versions `read` prompts too.
    set -q __ferropty_is_running; and return
    set -g __ferropty_prompts (math $__ferropty_prompts + 1)
    __ferropty_order_handlers
    for mode in default insert visual replace replace_one
        if string match --quiet '3.*' $version
            bind --mode $mode \e\[24\;8~ __ferropty_load
        else
            bind --mode $mode ctrl-alt-shift-f12 __ferropty_load
        end
    end
    __ferropty_print_text cwd $PWD
    __ferropty_print "ready;0;$__ferropty_status"
end

function __ferropty_load
    test -f $__ferropty_file; or return
    set -l header
    begin
        read --array header
        read --global --null __ferropty_command
    end <$__ferropty_file
    test "$header[1]" = $__ferropty_secret; or return
    commandline --replace -- "$__ferropty_command"
    # The line editor would keep a command with a syntax error, and no event would tell.
    commandline --is-valid 2>/dev/null
    if test $status = 1; and string match --quiet --regex '\S' -- "$__ferropty_command"
        commandline --replace 'eval $__ferropty_command'
    end
    __ferropty_print "loaded;$header[2]"
end

# Ctrl-C reaches only the job, and fish goes on with a list or a loop unless the job dies of it.
function __ferropty_abandon --on-signal URG
    set -q __ferropty_is_running; or return
    functions --erase __trap_handler_INT
    command kill -INT $fish_pid
end

__ferropty_print hello
