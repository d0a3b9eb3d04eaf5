//! ferropty's native half. Calls go one way: `binding` (Node-API) to the core to `sys` (the OS).

// napi registers nothing in a test build, which leaves whatever only JavaScript calls unused.
#![cfg_attr(test, allow(dead_code))]

#[allow(unsafe_code)]
mod binding;
mod command;
mod error;
mod exit;
mod lock;
mod reactor;
mod run;
mod spare;
mod sweep;
#[allow(unsafe_code)]
mod sys;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
