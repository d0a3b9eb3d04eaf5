//! Tells the garbage collector of native memory that only a collection frees.

use napi::Env;

#[derive(Default)]
pub struct Weight(i64);

impl Weight {
    pub fn set(&mut self, env: &Env, bytes: usize) {
        let change = bytes as i64 - self.0;
        if change != 0 {
            let _ = env.adjust_external_memory(change);
            self.0 += change;
        }
    }
}
