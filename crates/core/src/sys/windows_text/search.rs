//! Where a program's name leads. `CreateProcessW` would search the parent's PATH and directories.

/// The kinds of file that can be launched, in their default order.
const RUNNABLE: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// The paths to try, in order. Relative ones start from the child's directory, which a bare name
/// is never sought in: a planted `git.exe` must not win.
pub fn candidates(file: &str, path: &str, pathext: Option<&str>) -> Vec<String> {
    let mut extensions: Vec<String> = match pathext {
        Some(list) => list.split(';').map(str::to_ascii_lowercase).collect(),
        None => RUNNABLE.map(String::from).into(),
    };
    extensions.retain(|extension| RUNNABLE.contains(&extension.as_str()));
    let name = file.rsplit(['\\', '/', ':']).next().unwrap_or(file);
    if name.contains('.') {
        extensions.insert(0, String::new());
    }

    let folders =
        path.split(';').map(|folder| folder.trim_matches('"')).filter(|folder| !folder.is_empty());
    let stems = match name == file {
        true => folders
            .map(|folder| format!("{}\\{file}", folder.trim_end_matches(['\\', '/'])))
            .collect(),
        false => vec![file.to_owned()],
    };
    stems
        .iter()
        .flat_map(|stem| extensions.iter().map(move |extension| format!("{stem}{extension}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_folder_is_tried_with_each_runnable_extension() {
        let found = candidates("npm", r#"C:\a\;;"D:\b c""#, Some(".EXE;.JS;.CMD"));
        assert_eq!(found, [r"C:\a\npm.exe", r"C:\a\npm.cmd", r"D:\b c\npm.exe", r"D:\b c\npm.cmd"]);
    }

    #[test]
    fn a_name_with_an_extension_is_first_tried_as_it_is() {
        assert_eq!(candidates("py3.1", "C:", Some(".exe")), [r"C:\py3.1", r"C:\py3.1.exe"]);
    }

    #[test]
    fn a_path_is_not_searched() {
        assert_eq!(candidates("./x", r"C:\a", Some(".exe")), ["./x.exe"]);
        assert_eq!(candidates("x", "", None), Vec::<String>::new());
    }
}
