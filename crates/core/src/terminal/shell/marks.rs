//! What our scripts print: `OSC 6973 ; secret ; prompt ; kind ; fields BEL`.
//!
//! `prompt` counts the shell's prompts, so that a log of this terminal, printed on it again, is
//! known to be old. Text comes last, with `%` and control characters percent-encoded.

use ferropty_screen::percent_decode;

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    /// The script has been opened.
    Hello,
    /// The shell's id, as Windows counts. The child may only have started it.
    Pid(u32),
    Cwd(String),
    /// The shell is about to read a line. A prompt that is only drawn again has the same `count`.
    Ready {
        count: u64,
        status: i32,
    },
    /// The prompt ends here, and the echo begins.
    Input,
    /// The shell is asking for another line of an incomplete command.
    More,
    /// The script has read the command of this id, and will enter it if its file is still there.
    Loaded(u64),
    /// It was not.
    Unloaded(u64),
    /// The command has a syntax error.
    Refused {
        id: u64,
        status: i32,
        message: String,
    },
    /// With no text if the shell does not know it.
    Start(Option<String>),
    /// What came since the start was a hook's output.
    Restart,
    /// That of the job which had just ended when the shell dropped the rest of the command.
    JobStatus(i32),
    /// Our key has reached a question that the command asks with the line editor, and not a prompt.
    Asks,
    /// What follows is the shell's or a hook's output, not the command's.
    Pause,
    /// The shell does nothing more until we release it.
    Wait,
    Released,
    /// The shell has no line editor, so it cannot load a command.
    NoEditor,
    /// PowerShell is in a language mode that cannot run the script.
    Constrained,
}

/// The number of the prompt and the message, if the mark is one of this terminal's.
pub fn parse(payload: &str, secret: &str) -> Option<(u64, Message)> {
    let (prompt, rest) = payload.strip_prefix(secret)?.strip_prefix(';')?.split_once(';')?;
    let (kind, fields) = rest.split_once(';').unwrap_or((rest, ""));
    let (first, second) = fields.split_once(';').unwrap_or((fields, ""));
    let message = match kind {
        "hello" => Message::Hello,
        "pid" => Message::Pid(first.parse().ok()?),
        "cwd" => Message::Cwd(percent_decode(fields)),
        "ready" => Message::Ready { count: first.parse().ok()?, status: second.parse().ok()? },
        "input" => Message::Input,
        "more" => Message::More,
        "loaded" => Message::Loaded(first.parse().ok()?),
        "unloaded" => Message::Unloaded(first.parse().ok()?),
        "refused" => {
            let (status, message) = second.split_once(';')?;
            Message::Refused {
                id: first.parse().ok()?,
                status: status.parse().ok()?,
                message: percent_decode(message),
            }
        }
        "start" => Message::Start((!fields.is_empty()).then(|| percent_decode(fields))),
        "asks" => Message::Asks,
        "pause" => Message::Pause,
        "restart" => Message::Restart,
        "job" => Message::JobStatus(first.parse().ok()?),
        "wait" => Message::Wait,
        "released" => Message::Released,
        "no-editor" => Message::NoEditor,
        "constrained" => Message::Constrained,
        _ => return None,
    };
    Some((prompt.parse().ok()?, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_mark_with_the_secret_counts() {
        let start = Message::Start(Some("a;b\n%".into()));
        assert_eq!(parse("key;7;start;a;b%0A%25", "key"), Some((7, start)));
        for payload in ["other;7;pause", "key2;7;pause", "key;x;pause", "key;7;ready;1", "key;7;"] {
            assert_eq!(parse(payload, "key"), None, "{payload}");
        }
    }
}
