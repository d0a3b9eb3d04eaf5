# fish reads this after the user's own files. It must work in fish 3.3 and later.

set -g __ferropty_prompts 0
set -g __ferropty_status 0

function __ferropty_print
    builtin printf '\e]6973;%s;%s;%s\a' $__ferropty_secret $__ferropty_prompts "$argv" >/dev/tty
end

function __ferropty_print_text --argument-names kind text
    __ferropty_print "$kind;"(string join %0A (string escape --style=url -- (string sub --length 5000 -- $text)))
end

function __ferropty_postexec --on-event fish_postexec
    set -l last $status $status_generation
    # Some commands, such as `set` and a background job, leave $status as it was.
    set -g __ferropty_status $last[1]
    if set -q last[2]; and test $last[2] = "$__ferropty_generation"
        set __ferropty_status 0
    end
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
        set -g __ferropty_generation $status_generation
        # An interrupt may cancel the handler that would set this.
        set -g __ferropty_status 130
        __ferropty_print_text start $argv[1]
    end
    set -g __ferropty_handlers (functions --handlers-type generic | string match --regex '^fish_p(?:re|ost)exec .*')
end

function __ferropty_prompt --on-event fish_prompt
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

# An interrupt makes fish drop the rest of a list or a loop, unless it has a trap for that.
function __ferropty_abandon --on-signal URG
    functions --erase __trap_handler_INT
end

__ferropty_print hello
