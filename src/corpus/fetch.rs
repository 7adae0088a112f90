//! Downloads the public datasets, each at a pinned commit.

use std::{
    collections::HashSet,
    fs::{self, OpenOptions},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use super::{
    LARGEST_CONTRACT, dataset,
    explorer::{Address, Explorer, Service, Verified},
    is_contract,
    labels::LARGEST_LABEL_FILE,
    unpack::Draft,
};
use crate::{
    domain::text::count,
    host::{
        files::{self, MIB},
        folders,
    },
};

const SMARTBUGS: &str =
    "/smartbugs/smartbugs-curated/archive/230e649123477eff332742a59a1c7cc6dc286cab.tar.gz";
const SCRAWLD: &str = "/sujeetc/ScrawlD/raw/e0bd622/data/majority_result.json";
const LARGEST_ARCHIVE: u64 = 256 * MIB;
const ETHEREUM: u64 = 1;

/// Where a dataset goes if the user names no folder. It exists once that has been fetched.
pub fn folder(name: &str) -> Result<PathBuf> {
    Ok(folders::data()?.join("datasets").join(name))
}

async fn from_github(path: &str) -> Result<Vec<u8>> {
    let url = std::env::var("SOLSCOPE_GITHUB_URL").unwrap_or_else(|_| "https://github.com".into());
    let reply = Service::new("GitHub", &url)?.get(path, &[], |_| false).await?;
    ensure!(reply.status.is_success(), "GitHub answered {} for {path}", reply.status);
    Ok(reply.body)
}

/// SmartBugs Curated, a download of under 1 MB. A `folder` that holds it already is left alone.
pub async fn smartbugs(folder: &Path) -> Result<()> {
    if folder.join("vulnerabilities.json").is_file() {
        return Ok(());
    }
    if folder.exists() {
        fs::remove_dir(folder).with_context(|| {
            format!("{} is in the way; name a new or empty folder", folder.display())
        })?;
    }
    let archive = from_github(SMARTBUGS).await?;
    let mut draft = Draft::of(&std::path::absolute(folder)?)?;
    unpack(&archive, &mut draft).context("the download of SmartBugs is not its archive")?;
    draft.finish().map(drop)
}

fn unpack(archive: &[u8], draft: &mut Draft) -> Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(LARGEST_ARCHIVE));
    let (mut labels, mut contracts) = (false, false);
    for entry in archive.entries()? {
        let mut entry = entry?;
        if !entry.header().entry_type().is_file() || entry.size() > LARGEST_CONTRACT {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let mut content = Vec::new();
        entry.read_to_end(&mut content)?;
        // GitHub puts everything under one folder.
        match path.split_once('/').unwrap_or_default().1 {
            path @ ("vulnerabilities.json" | "LICENSE" | "README.md") => {
                labels |= path == "vulnerabilities.json";
                draft.add(path, &content)?;
            }
            path if path.starts_with("dataset/") && is_contract(path.as_ref()) => {
                contracts = draft.add_source(path, &content).map(|_| true)?;
            }
            _ => {}
        }
    }
    ensure!(labels && contracts, "it lacks the labels or the contracts");
    // The checksum is at the very end, and is only checked once that is read.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink())?;
    Ok(())
}

/// How far the fetch of ScrawlD's sources has come, earlier runs included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub total: usize,
    pub fetched: usize,
    /// Addresses for which no explorer has source.
    pub unverified: usize,
}

/// ScrawlD's labels, and then the source of each address, or of the first `limit` that have one.
/// It can be stopped at any moment, and goes on from there.
pub async fn scrawld(
    folder: &Path,
    limit: Option<usize>,
    mut report: impl FnMut(Progress),
) -> Result<Progress> {
    let explorer = Explorer::from_env()?;
    let names = scrawld_names(folder).await?;
    // What Sourcify alone lacks is asked for again once there is a key.
    let list = if explorer.has_key() { "unverified.txt" } else { "not-on-sourcify.txt" };
    let list = folder.join(list);
    let unverified = files::read_text(&list, LARGEST_LABEL_FILE).unwrap_or_default();
    let unverified: HashSet<_> = unverified.lines().collect();
    let mut progress = Progress { total: names.len(), ..Progress::default() };
    for (name, address) in &names {
        if limit.is_some_and(|limit| progress.fetched >= limit) {
            break;
        }
        let file = folder.join("contracts").join(name);
        if !file.is_file() && !unverified.contains(name.as_str()) {
            let source = explorer.source(address, ETHEREUM).await.with_context(|| {
                let done = count(progress.fetched, "contract");
                format!("stopped after {done}, and the same command goes on from there")
            })?;
            match source {
                Some(verified) => files::write_text(&file, &flattened(&verified))?,
                None => note(&list, name)?,
            }
        }
        *if file.is_file() { &mut progress.fetched } else { &mut progress.unverified } += 1;
        report(progress);
    }
    Ok(progress)
}

/// The labelled files, with their addresses. Only `0x…_ext.sol` can become a file's name.
async fn scrawld_names(folder: &Path) -> Result<Vec<(String, Address)>> {
    let labels = folder.join("majority_result.json");
    if !labels.is_file() {
        let body = from_github(SCRAWLD).await?;
        serde_json::from_slice::<serde_json::Map<_, _>>(&body)
            .context("the download of ScrawlD is not its label file")?;
        files::write(&labels, |out| Ok(out.write_all(&body)?))?;
    }
    fs::create_dir_all(folder.join("contracts"))
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    let addressed = |(name, _): (String, _)| {
        let address = name.strip_suffix("_ext.sol").or(name.strip_suffix(".sol"))?.parse().ok()?;
        Some((name, address))
    };
    Ok(dataset::scrawld(folder)?.into_iter().filter_map(addressed).collect())
}

/// ScrawlD has one file for each address.
fn flattened(verified: &Verified) -> String {
    Vec::from_iter(verified.sources.values().map(String::as_str)).join("\n")
}

fn note(list: &Path, name: &str) -> Result<()> {
    let file = OpenOptions::new().create(true).append(true).open(list);
    file.and_then(|mut file| file.write_all(format!("{name}\n").as_bytes()))
        .with_context(|| format!("cannot write {}", list.display()))
}
