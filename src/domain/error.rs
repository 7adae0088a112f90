/// A mistake in what the user asked for, as opposed to a failure in doing it. A command that ends
/// in one exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);
