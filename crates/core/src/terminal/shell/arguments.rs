//! Tells which shell a command starts, and whether its arguments leave room for our script.
//!
//! Each refusal is a reason for the user to read.

use crate::process::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bash,
    Zsh,
    Fish,
    PowerShell,
}

impl Kind {
    /// Whether its line editor may ask the terminal something, and wait for the answer.
    pub fn asks_at_prompts(self) -> bool {
        matches!(self, Self::Fish | Self::PowerShell)
    }
}

/// The start-up files that bash was asked to read, and its other arguments.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct BashArguments {
    pub is_login: bool,
    pub skips_profile: bool,
    pub skips_rc: bool,
    pub rc_file: Option<String>,
    pub others: Vec<String>,
}

type Refusable<T> = Result<T, String>;

pub fn kind_of(command: &Command) -> Refusable<Kind> {
    let kind = match program_name(&command.file).as_str() {
        "bash" => Kind::Bash,
        "zsh" => Kind::Zsh,
        "fish" => Kind::Fish,
        "pwsh" | "powershell" => Kind::PowerShell,
        _ => return Err(format!("{:?} is not bash, zsh, fish or PowerShell", command.file)),
    };
    match command.argv0.as_deref().map(program_name).as_deref() {
        Some(name @ ("sh" | "ksh" | "rbash" | "rzsh")) => {
            Err(format!("argv0 makes it act as {name}"))
        }
        _ => Ok(kind),
    }
}

/// Without its folder, a login shell's dash, a version or `.exe`.
fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().trim_start_matches('-');
    let name = name.to_ascii_lowercase();
    let is_version = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
    name.trim_end_matches(".exe").trim_end_matches("-preview").trim_end_matches(is_version).into()
}

/// A Windows command line is taken apart only if that needs no rules of quoting.
pub fn words_of(command: &Command) -> Refusable<Vec<String>> {
    match &command.command_line {
        Some(line) if line.contains('"') => {
            Err("args is a string with quotes; give an array".into())
        }
        Some(line) => Ok(line.split_ascii_whitespace().map(String::from).collect()),
        None => Ok(command.args.clone()),
    }
}

pub fn read_bash(args: &[String]) -> Refusable<BashArguments> {
    let mut read = BashArguments::default();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--login" => read.is_login = true,
            "--noprofile" => read.skips_profile = true,
            "--norc" => read.skips_rc = true,
            "--rcfile" | "--init-file" => read.rc_file = Some(value_of(arg, &mut args)?.clone()),
            "-o" | "+o" | "-O" | "+O" => match value_of(arg, &mut args)? {
                value if value == "posix" => return Err(conflict(value)),
                value => read.others.extend([arg.clone(), value.clone()]),
            },
            _ if is_flags(arg, "abefhiklmsuvxBCEHPT") => {
                read.is_login |= arg.contains('l');
                read.others.extend(Some(arg.replace('l', "")).filter(|rest| rest.len() > 1));
            }
            _ => return Err(conflict(arg)),
        }
    }
    Ok(read)
}

pub fn check_zsh(args: &[String]) -> Refusable<()> {
    let skips_zshenv = |name: &str| {
        let name = name.to_ascii_lowercase().replace(['-', '_'], "");
        ["rcs", "norcs", "emulate", "privileged", "restricted", "help", "version"].contains(&&*name)
    };
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let option = match arg.as_str() {
            "-o" | "+o" => value_of(arg, &mut args)?,
            _ if is_flags(arg, "adeghiklmsuvwxyBCEFGHIJKLMNOPQRSTUVWXYZ0123456789") => continue,
            _ if arg.len() > 2 && arg.starts_with("--") => arg,
            _ => return Err(conflict(arg)),
        };
        if skips_zshenv(option) {
            return Err(conflict(option));
        }
    }
    Ok(())
}

pub fn check_fish(args: &[String]) -> Refusable<()> {
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.split('=').next().unwrap_or_default() {
            "--login" | "--interactive" | "--no-config" | "--private" => {}
            "--init-command" | "--features" if arg.contains('=') => {}
            "--init-command" | "--features" | "-C" | "-f" => drop(value_of(arg, &mut args)?),
            _ if is_flags(arg, "ilNP") => {}
            _ => return Err(conflict(arg)),
        }
    }
    Ok(())
}

/// PowerShell takes any start of a name that is long enough.
pub fn check_powershell(args: &[String]) -> Refusable<()> {
    const SWITCHES: [(&str, &str); 7] = [
        ("i", "interactive"),
        ("l", "login"),
        ("mta", "mta"),
        ("noe", "noexit"),
        ("nol", "nologo"),
        ("nop", "noprofileloadtime"),
        ("sta", "sta"),
    ];
    const WITH_VALUE: [(&str, &str); 5] = [
        ("ep", "ep"),
        ("ex", "executionpolicy"),
        ("settings", "settingsfile"),
        ("wd", "wd"),
        ("wo", "workingdirectory"),
    ];
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let name = arg.strip_prefix('-').ok_or_else(|| conflict(arg))?;
        let name = name.trim_start_matches('-').to_ascii_lowercase();
        let is_named =
            |&(least, whole): &(&str, &str)| name.starts_with(least) && whole.starts_with(&name);
        if WITH_VALUE.iter().any(is_named) {
            value_of(arg, &mut args)?;
        } else if !SWITCHES.iter().any(is_named) {
            return Err(conflict(arg));
        }
    }
    Ok(())
}

fn is_flags(arg: &str, allowed: &str) -> bool {
    let letters = arg.strip_prefix(['-', '+']).unwrap_or_default();
    !letters.is_empty() && letters.chars().all(|letter| allowed.contains(letter))
}

fn value_of<'a>(arg: &str, rest: &mut impl Iterator<Item = &'a String>) -> Refusable<&'a String> {
    rest.next().ok_or_else(|| format!("the argument {arg:?} lacks its value"))
}

fn conflict(arg: &str) -> String {
    format!(
        "with the argument {:?}, the shell would not read our script and then prompt",
        format!("{arg:.64}")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_shell_is_known_by_its_name_alone() {
        let kind = |file: &str| kind_of(&Command { file: file.into(), ..Command::default() }).ok();
        assert_eq!(kind("/opt/bin/bash-5.2"), Some(Kind::Bash));
        assert_eq!(kind(r"C:\Windows\PowerShell.EXE"), Some(Kind::PowerShell));
        assert_eq!(kind("pwsh-preview"), Some(Kind::PowerShell));
        assert_eq!([kind("fish_indent"), kind("/bash/sh"), kind("bashbug")], [None; 3]);
    }

    #[test]
    fn bash_keeps_the_arguments_that_are_not_about_start_up_files() {
        let expected = BashArguments {
            is_login: true,
            rc_file: Some("-c".into()),
            others: words("-i -O extglob"),
            ..BashArguments::default()
        };
        assert_eq!(read_bash(&words("--rcfile -c -il -O extglob -l")), Ok(expected));
    }

    #[test]
    fn arguments_that_leave_no_prompt_or_no_way_in_are_refused() {
        type Check = fn(&[String]) -> Refusable<()>;
        let check_bash: Check = |args| read_bash(args).map(drop);
        for (check, accepted, refused) in [
            (check_bash, "--norc -i", ["-ic x", "script", "--posix", "--rcfile"]),
            (check_zsh, "-il -o vi --login", ["-c x", "script", "-f", "--no-rcs"]),
            (check_fish, "-l -C x --features=y", ["-c x", "script", "--command=x", "-n"]),
            (check_powershell, "-NoProfile -l -Ex Bypass", ["-c x", "script", "-e x", "-NonI"]),
        ] {
            assert_eq!(check(&words(accepted)), Ok(()));
            refused.iter().for_each(|line| assert!(check(&words(line)).is_err(), "{line}"));
        }
    }
}
