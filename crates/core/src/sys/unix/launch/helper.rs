//! Starts a child through `posix_spawn` and `spawn-helper`.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use ferropty_spawn_helper::in_child::{NONE, Plan};
use ferropty_spawn_helper::wire::Numbers;
use nix::errno::Errno;
use nix::unistd::Pid;

use crate::sys::unix::{os, retry};

pub fn start(helper: &CStr, plan: &Plan<'_>) -> nix::Result<Pid> {
    let settings = plan.settings;
    let numbers = Numbers {
        settings,
        program_count: plan.programs.len(),
        groups: plan.groups.to_vec(),
        moves: plan.moves.to_vec(),
    };
    let numbers = CString::new(numbers.encode()).map_err(|_| Errno::EINVAL)?;
    let head = [helper.as_ptr(), numbers.as_ptr(), plan.cwd];
    let argv: Vec<*const c_char> = [&head, plan.programs, plan.argv].concat();

    let mut actions = Initialized::new(
        libc::posix_spawn_file_actions_init,
        libc::posix_spawn_file_actions_destroy,
    )?;
    let mut attributes =
        Initialized::new(libc::posix_spawnattr_init, libc::posix_spawnattr_destroy)?;
    // SAFETY: `attributes` is initialized.
    check(unsafe { libc::posix_spawnattr_setflags(attributes.as_ptr(), os::POSIX_SPAWN_FLAGS) })?;
    let sources = plan.moves.iter().map(|&[source, _]| source);
    let needed = sources.chain(settings.lifeline).chain([settings.report, settings.terminal]);
    for fd in needed.filter(|&fd| fd != NONE).collect::<BTreeSet<_>>() {
        // SAFETY: `actions` is initialized.
        check(unsafe { os::inherit_in_spawn(actions.as_ptr(), fd) })?;
    }

    let mut pid = 0;
    let (argv, envp) = (argv.as_ptr().cast(), plan.envp.cast());
    retry(|| {
        // SAFETY: both lists are initialized, and both arrays hold C strings and end in a null.
        check(unsafe {
            libc::posix_spawn(
                &mut pid,
                helper.as_ptr(),
                actions.as_ptr(),
                attributes.as_ptr(),
                argv,
                envp,
            )
        })
    })?;
    Ok(Pid::from_raw(pid))
}

/// These functions return their errno.
fn check(result: libc::c_int) -> nix::Result<()> {
    if result == 0 { Ok(()) } else { Err(Errno::from_raw(result)) }
}

type Lifecycle<T> = unsafe extern "C" fn(*mut T) -> libc::c_int;

/// nix wraps these lists too, but without the calls that only macOS has.
struct Initialized<T> {
    value: Box<MaybeUninit<T>>,
    destroy: Lifecycle<T>,
}

impl<T> Initialized<T> {
    fn new(init: Lifecycle<T>, destroy: Lifecycle<T>) -> nix::Result<Self> {
        let mut value = Box::new_uninit();
        // SAFETY: `init` is given room for one `T`.
        check(unsafe { init(value.as_mut_ptr()) })?;
        Ok(Self { value, destroy })
    }

    fn as_ptr(&mut self) -> *mut T {
        self.value.as_mut_ptr()
    }
}

impl<T> Drop for Initialized<T> {
    fn drop(&mut self) {
        // SAFETY: `new` initialized the value, and this is its only destruction.
        unsafe { (self.destroy)(self.as_ptr()) };
    }
}
