pub mod queue;
pub mod writer;
