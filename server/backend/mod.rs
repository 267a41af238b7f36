//! Where the ledger is stored.
