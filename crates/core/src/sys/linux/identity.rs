//! The user and the groups that a child is to have.

use std::collections::BTreeSet;
use std::ffi::CString;

use nix::unistd::{Gid, Uid, User, getgrouplist, getgroups};

use crate::error::{Error, Result};
use crate::process::{Command, Groups};
use crate::sys::During;
use crate::sys::unix::launch::Identity;

/// `NGROUPS_MAX`.
const MAX_GROUPS: usize = 65536;

/// As in node-pty, a group alone changes nothing.
pub fn identity_for(command: &Command) -> Result<Option<Identity>> {
    let Some(uid) = command.uid else { return Ok(None) };
    let gid = match command.gid {
        Some(gid) => gid,
        None if uid != Uid::effective().as_raw() => {
            account(uid, "a group from: pass gid as well")?.gid.as_raw()
        }
        None if command.groups.is_some() => Gid::effective().as_raw(),
        None => return Ok(None),
    };
    let groups = match &command.groups {
        None => Vec::new(),
        Some(Groups::OfUser) => groups_at_login(&account(uid, "groups from: pass a list")?)?,
        Some(Groups::Listed(groups)) if groups.len() <= MAX_GROUPS => groups.clone(),
        Some(Groups::Listed(_)) => {
            let message = format!("groups must have at most {MAX_GROUPS} entries");
            return Err(Error::invalid_argument(message));
        }
    };
    let with_gid = |groups: &[u32]| groups.iter().copied().chain([gid]).collect::<BTreeSet<_>>();
    let needs_groups = command.groups.is_some()
        && with_gid(&groups) != with_gid(&numbers(getgroups().during("getgroups")?));
    Ok(Some(Identity { uid, gid, groups, needs_groups }))
}

fn account(uid: u32, wanted: &str) -> Result<User> {
    let user = User::from_uid(uid.into()).ok().flatten();
    user.ok_or_else(|| {
        Error::invalid_argument(format!("uid {uid} has no account to take {wanted}"))
    })
}

fn groups_at_login(user: &User) -> Result<Vec<u32>> {
    let name = CString::new(user.name.as_str()).unwrap_or_default();
    getgrouplist(&name, user.gid).map(numbers).during("getgrouplist")
}

fn numbers(groups: Vec<Gid>) -> Vec<u32> {
    groups.into_iter().map(Gid::as_raw).collect()
}
