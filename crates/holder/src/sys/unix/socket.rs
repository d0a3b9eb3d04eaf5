//! Unix sockets between processes of one user.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use nix::unistd::Uid;
use tempfile::TempDir;
use tokio::net::UnixListener;
pub use tokio::net::UnixStream as Stream;

/// macOS's limit. Linux allows four bytes more.
const MAX_PATH_LENGTH: usize = 103;

pub struct Listener(UnixListener);

impl Listener {
    /// In place of any socket that was left at `path`.
    pub fn bind(path: &Path) -> io::Result<Self> {
        let _ = fs::remove_file(path);
        let (path, _link) = shortened(path)?;
        UnixListener::bind(path).map(Self)
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        loop {
            if let Ok(stream) = of_this_user(self.0.accept().await?.0) {
                return Ok(stream);
            }
        }
    }
}

pub async fn connect(path: &Path) -> io::Result<Stream> {
    let (path, _link) = shortened(path)?;
    of_this_user(Stream::connect(path).await?)
}

fn of_this_user(stream: Stream) -> io::Result<Stream> {
    if stream.peer_cred()?.uid() != Uid::effective().as_raw() {
        return Err(io::Error::from_raw_os_error(libc::EACCES));
    }
    Ok(stream)
}

/// A path that is too long is reached through a link to its folder, which lasts as long as the result.
fn shortened(path: &Path) -> io::Result<(PathBuf, Option<TempDir>)> {
    let is_short = |path: &Path| path.as_os_str().len() <= MAX_PATH_LENGTH;
    let (false, Some(folder), Some(name)) = (is_short(path), path.parent(), path.file_name())
    else {
        return Ok((path.to_owned(), None));
    };
    let private = tempfile::Builder::new()
        .prefix("ferropty-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in("/tmp")?;
    let link = private.path().join("link");
    symlink(folder, &link)?;
    Ok((link.join(name), Some(private)))
}
