//! A budgeted streaming heap and prioritised reads.
