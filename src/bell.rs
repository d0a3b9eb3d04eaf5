//! A threadsafe function that can be replaced, and that is safe to call while its environment ends.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;

use ferropty_core::Lock;
use napi::bindgen_prelude::{Function, ToNapiValue};
use napi::{Env, JsValue, check_status};
use napi_sys::{
    ThreadsafeFunctionCallMode, ThreadsafeFunctionReleaseMode, napi_add_env_cleanup_hook,
    napi_call_function, napi_call_threadsafe_function, napi_create_threadsafe_function, napi_env,
    napi_fatal_exception, napi_get_and_clear_last_exception, napi_ref_threadsafe_function,
    napi_release_threadsafe_function, napi_remove_env_cleanup_hook, napi_threadsafe_function,
    napi_unref_threadsafe_function, napi_value,
};

use crate::values::News;

/// Whoever has a bell. Both `answer` and `after_answer` run on the JavaScript thread.
pub trait Owner: Send + Sync + 'static {
    fn bell(&self) -> &Bell;
    /// The arguments of the call.
    fn answer(&self, ring: usize) -> (f64, Option<News>);
    fn after_answer(&self, ring: usize);
}

/// It is rung under this lock, and emptied before the environment ends, because before Node 24.14 a
/// call that races with the teardown is a use after free.
#[derive(Default)]
pub struct Bell(Lock<Option<Connection>>);

/// While there is one, there is also a cleanup hook for it.
struct Connection(napi_threadsafe_function);

// SAFETY: a threadsafe function may be called and released on any thread.
unsafe impl Send for Connection {}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: we are its one user, and the hook drops us before Node can free it.
        unsafe { napi_release_threadsafe_function(self.0, ThreadsafeFunctionReleaseMode::release) };
    }
}

impl Bell {
    pub fn ring(&self, ring: usize) {
        if let Some(Connection(function)) = *self.0.lock() {
            let (data, mode) =
                (without_provenance_mut(ring), ThreadsafeFunctionCallMode::nonblocking);
            // SAFETY: the function lives while it is under this lock. `data` is only a number.
            unsafe { napi_call_threadsafe_function(function, data, mode) };
        }
    }

    pub fn keep_alive(&self, env: &Env, is_wanted: bool) -> napi::Result<()> {
        let Some(Connection(function)) = *self.0.lock() else { return Ok(()) };
        let set =
            if is_wanted { napi_ref_threadsafe_function } else { napi_unref_threadsafe_function };
        // SAFETY: this is the function's own thread, and no other thread releases it.
        check_status!(unsafe { set(env.raw(), function) })
    }
}

/// Replaces any earlier function. The new one keeps the event loop alive.
pub fn connect<O: Owner>(env: &Env, owner: &Arc<O>, function: &Function<'_>) -> napi::Result<()> {
    let (name, mut made) = (env.create_string("FERROPTY_DOORBELL")?.raw(), null_mut());
    let (function, shared) = (function.raw(), Arc::as_ptr(owner).cast_mut().cast());
    let (finalize, call) = (Some(finalize::<O> as _), Some(call::<O> as _));
    // SAFETY: the handles are valid during this call, and both callbacks expect an `O`.
    check_status!(unsafe {
        napi_create_threadsafe_function(
            env.raw(),
            function,
            null_mut(),
            name,
            0,
            1,
            shared,
            finalize,
            shared,
            call,
            &mut made,
        )
    })?;
    // The function owns this reference until `finalize`.
    let _ = Arc::into_raw(Arc::clone(owner));
    let connection = Connection(made);
    disconnect(env, owner);
    // SAFETY: hooks run newest first, so this one runs before the function, and its owner, are freed.
    check_status!(unsafe { napi_add_env_cleanup_hook(env.raw(), Some(on_teardown::<O>), shared) })?;
    *owner.bell().0.lock() = Some(connection);
    Ok(())
}

pub fn disconnect<O: Owner>(env: &Env, owner: &Arc<O>) {
    if owner.bell().0.lock().take().is_some() {
        let shared = Arc::as_ptr(owner).cast_mut().cast();
        // SAFETY: `env` is this thread's, and `connect` added this very hook.
        unsafe { napi_remove_env_cleanup_hook(env.raw(), Some(on_teardown::<O>), shared) };
    }
}

unsafe extern "C" fn on_teardown<O: Owner>(owner: *mut c_void) {
    // SAFETY: see where the hook is added.
    unsafe { &*owner.cast::<O>() }.bell().0.lock().take();
}

unsafe extern "C" fn finalize<O: Owner>(_env: napi_env, owner: *mut c_void, _hint: *mut c_void) {
    // SAFETY: this is the reference that `connect` set aside, and this runs once.
    drop(unsafe { Arc::from_raw(owner.cast::<O>()) });
}

unsafe extern "C" fn call<O: Owner>(
    env: napi_env,
    function: napi_value,
    owner: *mut c_void,
    ring: *mut c_void,
) {
    // Rings that were never answered are passed in like this, possibly after `finalize`.
    if env.is_null() || function.is_null() {
        return;
    }
    // SAFETY: the function keeps a reference to its owner.
    let owner = unsafe { &*owner.cast::<O>() };
    // A panic must neither reach Node nor leave the bell silent.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| {
        call_javascript(&Env::from_raw(env), function, owner.answer(ring.addr()))
    }));
    let _ = panic::catch_unwind(AssertUnwindSafe(|| owner.after_answer(ring.addr())));
}

/// It fails only while the environment ends, or if the function throws.
fn call_javascript(
    env: &Env,
    function: napi_value,
    (id, news): (f64, Option<News>),
) -> napi::Result<()> {
    // Making an object here would be a twentieth of an echo's time. JavaScript does it for far less.
    let nothing = ().into_unknown(env)?.raw();
    let [news, chunk] = match news {
        Some(News::Data { chunk }) => [nothing, chunk.into_unknown(env)?.raw()],
        Some(news) => [news.into_unknown(env)?.raw(), nothing],
        None => [nothing, nothing],
    };
    let (arguments, mut result) = ([id.into_unknown(env)?.raw(), news, chunk], null_mut());
    // SAFETY: all these handles are valid during this callback.
    let status = unsafe {
        napi_call_function(env.raw(), nothing, function, 3, arguments.as_ptr(), &mut result)
    };
    if status == napi_sys::Status::napi_pending_exception {
        // SAFETY: as above.
        check_status!(unsafe { napi_get_and_clear_last_exception(env.raw(), &mut result) })?;
        // SAFETY: as above. This raises `uncaughtException`.
        check_status!(unsafe { napi_fatal_exception(env.raw(), result) })?;
    }
    Ok(())
}
