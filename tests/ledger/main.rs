//! The ledger: its rules on every store, a simulation, and real processes on a real file.

mod bounds;
mod file;
mod fuzz;
#[cfg(unix)]
mod processes;
mod remote;
mod shared_folder;
mod simulation;
mod suite;
mod world;
