//! What people say, and the rules for it.
