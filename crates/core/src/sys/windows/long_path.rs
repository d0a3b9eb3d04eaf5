//! Paths past `MAX_PATH`. A child's directory can never be one, and a program or a library only
//! where both the host and the system have opted in. Their 8.3 names work everywhere.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::MAX_PATH;
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

use super::wide;

/// `MAX_PATH` includes the NUL, and the backslash that Windows adds to a current directory.
pub const MAX_LENGTH: usize = MAX_PATH as usize - 2;

pub fn is_too_long(path: &Path) -> bool {
    path.as_os_str().encode_wide().count() > MAX_LENGTH
}

/// An absolute folder, by its short name if it needs and has one.
pub fn fit_folder(folder: &Path) -> PathBuf {
    is_too_long(folder).then(|| short_name(folder)).flatten().unwrap_or_else(|| folder.to_owned())
}

/// Likewise for a file. Only its folder is shortened, since programs go by their own name.
pub fn fit_file(file: &Path) -> PathBuf {
    let shorten = || Some(short_name(file.parent()?)?.join(file.file_name()?));
    is_too_long(file).then(shorten).flatten().unwrap_or_else(|| file.to_owned())
}

/// The call needs the `\\?\` prefix to take a long path, and cmd.exe refuses a path that has it.
fn short_name(path: &Path) -> Option<PathBuf> {
    let path = path.to_str()?;
    let long = wide(match path.strip_prefix(r"\\") {
        Some(rest) if rest.starts_with(r"?\") => path.to_owned(),
        Some(share) => format!(r"\\?\UNC\{share}"),
        None => format!(r"\\?\{path}"),
    });
    let mut short = vec![0u16; long.len() + MAX_LENGTH];
    // SAFETY: `long` is NUL-terminated, and the length is that of `short`.
    let length =
        unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    // A failure gives 0, and a name that does not fit gives its length.
    let short = OsString::from_wide(short.get(..length as usize)?).into_string().ok()?;
    let bare = short.strip_prefix(r"\\?\")?;
    Some(bare.strip_prefix(r"UNC\").map_or(bare.to_owned(), |share| format!(r"\\{share}")).into())
}
