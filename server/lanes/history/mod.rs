//! How a lane's commits relate to the trunk and to other lanes.

pub mod ancestry;
pub mod file_history;
pub mod fork_point;
pub mod merged_base;
pub mod stack_base;
pub mod submodule_merge;
