mod batch;
mod pacing;
pub mod queue;
pub mod reader;
mod turn;
