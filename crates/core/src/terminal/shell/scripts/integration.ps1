# PowerShell reads this after the user's profiles. It must work in 5.1 and 7.

$global:__ferropty = @{
    Prompts = 0; Status = 0; IsRunning = $false; ExitCodeBefore = $null; ErrorBefore = $null
    IsBroken = $false
}

function global:__ferropty_print([string] $Message) {
    [Console]::Write("$([char]27)]6973;$__ferropty_secret;$($__ferropty.Prompts);$Message$([char]7)")
}

function global:__ferropty_print_text([string] $Kind, [string] $Text) {
    # The round trip mends a character that the cut has split.
    $bytes = [Text.Encoding]::UTF8.GetBytes($Text.Substring(0, [Math]::Min($Text.Length, 5000)))
    __ferropty_print "$Kind;$([Uri]::EscapeDataString([Text.Encoding]::UTF8.GetString($bytes)))"
}

function global:__ferropty_newest_error {
    if ($global:Error.Count -gt 0) { $global:Error[0] }
}

function global:__ferropty_exit_code {
    $ExecutionContext.SessionState.PSVariable.GetValue('global:LASTEXITCODE')
}

# $LASTEXITCODE is only ever that of a program, so it may be from an earlier command.
function global:__ferropty_status_of_failure {
    $code = __ferropty_exit_code
    $hasNewError = -not [object]::ReferenceEquals((__ferropty_newest_error), $__ferropty.ErrorBefore)
    if ($code -and ($code -ne $__ferropty.ExitCodeBefore -or -not $hasNewError)) { $code } else { 1 }
}

# An alias comes before the function of its name, so this stays first when the user redefines `prompt`.
function global:__ferropty_prompt {
    $succeeded = $global:?
    if ($__ferropty.IsRunning) {
        $__ferropty.IsRunning = $false
        __ferropty_print pause
        $__ferropty.Status = if ($__ferropty.IsBroken) { 1 } elseif ($succeeded) { 0 } else { __ferropty_status_of_failure }
    }
    $prompt = $function:prompt
    if (-not $prompt) { return 'PS> ' }
    # This sets $? back for the user's prompt.
    if (-not $succeeded) { Write-Error failed -ErrorAction Ignore }
    & $prompt
}

function global:__ferropty_load {
    if (-not [IO.File]::Exists($__ferropty_file)) { return }
    $header, $text = [IO.File]::ReadAllText($__ferropty_file).Split([char[]]"`n", 2)
    $secret, $id = $header.Split(' ')
    if ($secret -cne $__ferropty_secret) { return }
    $line = $null
    $cursor = $null
    [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref] $line, [ref] $cursor)
    [Microsoft.PowerShell.PSConsoleReadLine]::Replace(0, $line.Length, $text)
    __ferropty_print "loaded;$id"
}

function global:__ferropty_read_line {
    $succeeded = $global:?
    # A change of the edit mode resets all keys.
    Set-PSReadLineKeyHandler -Chord ([char]0xf8f0) -ScriptBlock { __ferropty_load }
    if ((Get-PSReadLineOption).EditMode -eq 'Vi') {
        Set-PSReadLineKeyHandler -Chord ([char]0xf8f0) -ViMode Command -ScriptBlock { __ferropty_load }
    }
    $__ferropty.Prompts++
    __ferropty_print_text cwd $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    __ferropty_print "ready;0;$($__ferropty.Status)"
    if (-not $succeeded) { Write-Error failed -ErrorAction Ignore }
    $line = & $function:PSConsoleHostReadLine
    if (-not [string]::IsNullOrWhiteSpace($line)) {
        $__ferropty.IsRunning = $true
        $__ferropty.ExitCodeBefore = __ferropty_exit_code
        $__ferropty.ErrorBefore = __ferropty_newest_error
        # A syntax error leaves $? as it was.
        $errors = $null
        $null = [Management.Automation.Language.Parser]::ParseInput($line, [ref] $null, [ref] $errors)
        $__ferropty.IsBroken = $errors.Count -gt 0
        __ferropty_print_text start $line
    }
    $line
}

__ferropty_print hello
if (Get-Module PSReadLine) {
    Set-Alias -Scope Global prompt __ferropty_prompt
    Set-Alias -Scope Global PSConsoleHostReadLine __ferropty_read_line
} else {
    $__ferropty.Prompts++
    __ferropty_print no-editor
    __ferropty_print 'ready;0;0'
}
