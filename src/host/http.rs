//! The one place where HTTP clients are made, and the runtime that they run on.

use std::{sync::LazyLock, time::Duration};

use tokio::runtime::Runtime;

/// A client with the system's certificates and proxies. Callers add their own time limits.
pub fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("solscope/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20))
}

/// Runs all asynchronous work: jobs, downloads and requests. It starts on first use.
pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .expect("the system can start two threads")
    });
    &RUNTIME
}
