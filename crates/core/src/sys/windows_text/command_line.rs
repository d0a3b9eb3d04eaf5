//! Windows passes a program one string, which the program splits. This builds that string.

use std::iter::repeat_n;

use crate::error::{Error, Result};
use crate::process::{Command, Purpose};

/// Expands to nothing, and so keeps cmd.exe from pairing this `%` with the next one.
const HARMLESS_PERCENT: &str = "%%cd:~,%";

/// For a program that splits its command line as the C runtime does.
pub fn for_program(command: &Command) -> String {
    let words = [&command.file].into_iter().chain(&command.args).map(|word| {
        let has_blank = word.contains([' ', '\t']);
        let needs_quotes = match command.purpose {
            Purpose::Run => has_blank,
            // node-pty leaves out the quotes around a lone blank, and around what has them already.
            Purpose::Terminal => {
                has_blank && word.len() > 1 && !(word.starts_with('"') && word.ends_with('"'))
            }
        };
        escape(word, needs_quotes || word.is_empty(), r#"\""#)
    });
    join(words.collect(), command)
}

/// For cmd.exe, running `script` so that no argument can become a command or be expanded.
pub fn for_batch_file(script: &str, command: &Command) -> Result<String> {
    let mut words = vec![format!("\"{}\"", script.replace('%', HARMLESS_PERCENT))];
    for (index, arg) in command.args.iter().enumerate() {
        if arg.contains(['\r', '\n']) {
            return Err(Error::invalid_argument(format!(
                "args[{index}] must not contain a line break: a batch file cannot be given one safely"
            )));
        }
        let is_plain =
            |letter: char| letter.is_ascii_alphanumeric() || r"-_./:@+\".contains(letter);
        let needs_quotes = arg.is_empty() || arg.ends_with('\\') || !arg.chars().all(is_plain);
        words.push(escape(arg, needs_quotes, r#""""#).replace('%', HARMLESS_PERCENT));
    }
    Ok(format!("cmd.exe /e:ON /v:OFF /d /c \"{}\"", join(words, command)))
}

/// Windows ignores trailing dots and spaces, so `x.bat. ` is one too.
pub fn is_batch_file(path: &str) -> bool {
    let path = path.trim_end_matches(['.', ' ']).to_ascii_lowercase();
    path.ends_with(".bat") || path.ends_with(".cmd")
}

fn join(mut words: Vec<String>, command: &Command) -> String {
    words.extend(command.command_line.clone().filter(|line| !line.is_empty()));
    words.join(" ")
}

/// Backslashes count double only before a quote, the closing one included.
fn escape(word: &str, is_wrapped: bool, inner_quote: &str) -> String {
    let mut escaped = String::new();
    let mut backslashes = 0;
    for letter in word.chars() {
        if letter == '"' {
            escaped.extend(repeat_n('\\', backslashes));
            escaped.push_str(inner_quote);
        } else {
            escaped.push(letter);
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    if is_wrapped { format!("\"{escaped}{}\"", "\\".repeat(backslashes)) } else { escaped }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn command(purpose: Purpose, args: &[&str]) -> Command {
        let args = args.iter().map(ToString::to_string).collect();
        Command { file: "p".into(), args, purpose, ..Command::default() }
    }

    /// The C runtime's documented rules.
    fn split(line: &str) -> Vec<String> {
        let (mut words, mut word) = (Vec::new(), None::<String>);
        let (mut is_quoted, mut backslashes) = (false, 0);
        for letter in line.chars().chain([' ']) {
            if letter == '\\' {
                backslashes += 1;
                continue;
            }
            let run = std::mem::take(&mut backslashes);
            if run > 0 || !matches!(letter, ' ' | '\t') {
                word.get_or_insert_default()
                    .extend(repeat_n('\\', if letter == '"' { run / 2 } else { run }));
            }
            match letter {
                '"' if run % 2 == 0 => is_quoted = !is_quoted,
                ' ' | '\t' if !is_quoted => words.extend(word.take()),
                _ => word.get_or_insert_default().push(letter),
            }
        }
        words
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_program_gets_back_the_arguments_of_a_run(args in prop::collection::vec("[a語 \t\"\\\\]{0,6}", 0..5)) {
            let command = Command { args: args.clone(), ..command(Purpose::Run, &[]) };
            prop_assert_eq!(&split(&for_program(&command))[1..], args);
        }

        #[test]
        fn cmd_sees_no_operator_outside_quotes(arg in "[a &|<>^()\"\\\\]{0,8}") {
            let line = for_batch_file("s.bat", &command(Purpose::Run, &[&arg])).unwrap();
            let inner = &line[line.find('"').unwrap() + 1..line.len() - 1];
            let pieces: Vec<&str> = inner.split('"').collect();
            prop_assert_eq!(pieces.len() % 2, 1);
            prop_assert!(pieces.iter().step_by(2).all(|bare| !bare.contains(['&', '|', '<', '>', '^', '(', ')'])));
        }
    }

    #[test]
    fn a_terminal_quotes_as_node_pty_does() {
        let args = ["", " ", "a b", r#""a b""#, r#""a b"#, r"a b\", r#"a\"b"#];
        let expected = r#"p ""   "a b" \"a b\" "\"a b" "a b\\" a\\\"b"#;
        assert_eq!(for_program(&command(Purpose::Terminal, &args)), expected);
    }

    #[test]
    fn a_string_of_arguments_is_left_untouched() {
        let command = Command {
            file: "a b".into(),
            command_line: Some(r#"/c "x" & y"#.into()),
            ..Command::default()
        };
        assert_eq!(for_program(&command), r#""a b" /c "x" & y"#);
    }

    #[test]
    fn a_batch_file_gets_no_variable_and_no_line_break() {
        let line = for_batch_file("s.bat", &command(Purpose::Terminal, &["%OS%"])).unwrap();
        assert_eq!(line, r#"cmd.exe /e:ON /v:OFF /d /c ""s.bat" "%%cd:~,%OS%%cd:~,%"""#);
        let error = for_batch_file("s.bat", &command(Purpose::Run, &["a", "b\nc"])).unwrap_err();
        assert!(error.message.starts_with("args[1]"));
    }

    #[test]
    fn trailing_dots_and_spaces_do_not_hide_a_batch_file() {
        assert!(
            is_batch_file(r"C:\x.BAT. .") && is_batch_file("x.cmd") && !is_batch_file("x.bat.exe")
        );
    }
}
