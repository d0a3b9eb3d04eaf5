//! A threadsafe function that can be replaced, and that is safe to call while its environment ends.

// napi deprecates `refer` and `unref`, but has no other way to keep the loop alive only at times.
#![allow(deprecated)]

use std::ffi::c_void;
use std::sync::Arc;

use ferropty_core::Lock;
use napi::bindgen_prelude::{FnArgs, Function};
use napi::sys::{napi_add_env_cleanup_hook, napi_remove_env_cleanup_hook};
use napi::threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking;
use napi::threadsafe_function::{ThreadsafeFunction, UnknownReturnValue};
use napi::{Env, Status, check_status};

use crate::values::News;

type Arguments = FnArgs<(f64, Option<News>)>;
type MakeArguments = Box<dyn FnOnce() -> (f64, Option<News>) + Send>;
type Connection =
    ThreadsafeFunction<MakeArguments, UnknownReturnValue, Arguments, Status, false, true>;

/// It is rung under this lock, and emptied before the environment ends, because before Node 24.14 a
/// call that races with the teardown is a use after free.
///
/// While there is a connection there is also a cleanup hook, which owns one reference to the bell.
#[derive(Default)]
pub struct Bell(Lock<Option<Connection>>);

impl Bell {
    pub fn connect(
        self: &Arc<Self>,
        env: &Env,
        function: &Function<'_, Arguments, UnknownReturnValue>,
    ) -> napi::Result<()> {
        let builder = function.build_threadsafe_function::<MakeArguments>().weak();
        let connection = builder.build_callback(|call| Ok(Arguments::from((call.value)())))?;
        self.disconnect(env);
        // Hooks run newest first, so this one runs before Node frees the function. napi's own wrapper
        // would leak a little each time that a hook is removed.
        let reference = Arc::into_raw(Arc::clone(self)).cast_mut().cast();
        // SAFETY: `env` is this thread's, and the hook is given the reference that it expects.
        check_status!(unsafe {
            napi_add_env_cleanup_hook(env.raw(), Some(on_teardown), reference)
        })?;
        *self.0.lock() = Some(connection);
        Ok(())
    }

    pub fn disconnect(self: &Arc<Self>, env: &Env) {
        if self.0.lock().take().is_some() {
            let reference = Arc::as_ptr(self);
            // SAFETY: `env` is this thread's, and `connect` added this very hook.
            unsafe {
                napi_remove_env_cleanup_hook(
                    env.raw(),
                    Some(on_teardown),
                    reference.cast_mut().cast(),
                )
            };
            // SAFETY: the hook owned this reference, and will now never run.
            unsafe { Arc::decrement_strong_count(reference) };
        }
    }

    /// Both closures run on the JavaScript thread: one just before the call, and one just after.
    pub fn ring(
        &self,
        arguments: impl FnOnce() -> (f64, Option<News>) + Send + 'static,
        after: impl FnOnce() + Send + 'static,
    ) {
        if let Some(connection) = &*self.0.lock() {
            connection.call_with_return_value(Box::new(arguments), NonBlocking, move |call, _| {
                after();
                call.map(drop)
            });
        }
    }

    pub fn keep_alive(&self, env: &Env, is_wanted: bool) -> napi::Result<()> {
        match &mut *self.0.lock() {
            Some(connection) if is_wanted => connection.refer(env),
            Some(connection) => connection.unref(env),
            None => Ok(()),
        }
    }
}

unsafe extern "C" fn on_teardown(reference: *mut c_void) {
    // SAFETY: this is the reference that `connect` gave the hook, which runs once.
    let bell = unsafe { Arc::from_raw(reference.cast::<Bell>()) };
    bell.0.lock().take();
}
