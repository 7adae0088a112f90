//! Systems side by side on one contract.
