//! A stand-in for the Hugging Face hub, with one repository: `owner/model`.

use std::process::Command;

use serde_json::{Value, json};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::support::{
    Home,
    server::{Asked, Reply, Server},
};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const FOLDER: &str = "hf/hub/models--owner--model";

pub struct Hub(pub Server);

pub type Files = Vec<(String, Vec<u8>)>;

impl Hub {
    /// `send` answers a request for a file's content.
    pub fn start(
        files: Files,
        send: impl Fn(&Asked, &[u8]) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let tree = format!("/api/models/owner/model/tree/{COMMIT}?recursive=true");
        Self(Server::start(move |asked| {
            let content = |name| files.iter().find(|(path, _)| path == name).map(|(_, it)| it);
            let file = asked.path.strip_prefix(&format!("/owner/model/resolve/{COMMIT}/"));
            if asked.path == "/api/models/owner/model/revision/main" {
                Reply::whole(200, json!({"sha": COMMIT}))
            } else if asked.path == tree {
                let folder = json!({"type": "directory", "oid": COMMIT, "size": 0, "path": "Q8_0"});
                Reply::whole(200, json!([folder]))
                    .header("Link", &format!("<{tree}&cursor=2>; rel=\"next\""))
            } else if asked.path.starts_with(&tree) {
                Reply::whole(
                    200,
                    files.iter().map(|(path, content)| entry(path, content)).collect(),
                )
            } else {
                file.and_then(content)
                    .map_or(Reply::error(401, "Invalid username"), |it| send(asked, it))
            }
        }))
    }

    pub fn command(&self, home: &Home, line: &str) -> Command {
        let mut command = super::command(home, line);
        command
            .env("HF_ENDPOINT", self.0.url().trim_end_matches("/v1"))
            .env_remove("HF_HUB_OFFLINE");
        command
    }

    /// The requests for the content of files with this ending.
    pub fn downloads(&self, ending: &str) -> Vec<Asked> {
        self.0.asked().into_iter().filter(|asked| asked.path.ends_with(ending)).collect()
    }
}

/// As the hub does: the whole file, or what follows the start of a range.
pub fn ranged(asked: &Asked, content: &[u8]) -> Reply {
    let Some(range) = asked.header("range") else { return Reply::raw([content]) };
    let start: usize = range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
    let range = format!("bytes {start}-{}/{}", content.len() - 1, content.len());
    Reply::raw([&content[start..]]).status(206).header("Content-Range", &range)
}

/// Promises the whole file, and hangs up halfway.
pub fn half(content: &[u8]) -> Reply {
    Reply::raw([&content[..content.len() / 2]]).header("Content-Length", &content.len().to_string())
}

pub fn sha256(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

fn entry(path: &str, content: &[u8]) -> Value {
    let size = content.len();
    let oid = hex::encode(Sha1::digest([format!("blob {size}\0").as_bytes(), content].concat()));
    let mut entry = json!({"type": "file", "oid": oid, "size": size, "path": path});
    if !path.ends_with(".json") {
        entry["lfs"] = json!({"oid": sha256(content), "size": size, "pointerSize": 134});
    }
    entry
}
