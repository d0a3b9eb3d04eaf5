//! Recognizes the programs of Cygwin, MSYS2 and Git for Windows.
//!
//! Their runtime takes every process that it starts out of any job that allows it (Cygwin's
//! `spawn.cc`), so their job must not.

use std::path::Path;

const RUNTIMES: [&str; 2] = ["cygwin1.dll", "msys-2.0.dll"];
/// Where the runtime is, from the folder of: a shell itself; `Cygwin.bat`; `msys2_shell.cmd` or
/// `git-cmd.exe`; and Git's `bin\bash.exe`, which only starts the real one.
const RUNTIME_FOLDERS: [&str; 4] = ["", "bin", r"usr\bin", r"..\usr\bin"];

pub fn is_cygwin_program(program: &Path) -> bool {
    let program = dunce::canonicalize(program).unwrap_or_else(|_| program.to_owned());
    let Some(home) = program.parent() else { return false };
    RUNTIME_FOLDERS
        .iter()
        .any(|folder| RUNTIMES.iter().any(|runtime| home.join(folder).join(runtime).is_file()))
}
