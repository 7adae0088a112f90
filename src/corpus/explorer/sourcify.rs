//! Sourcify's API, version 2. It needs no key.

use anyhow::{Context, Result, bail, ensure};
use reqwest::StatusCode;

use super::{Address, Service, Verified, remappings, sources};

pub const URL: &str = "https://sourcify.dev/server";

pub async fn ask(service: &Service, address: &Address, chain: u64) -> Result<Option<Verified>> {
    let path = format!("/v2/contract/{chain}/{address}");
    let fields = [("fields", "sources,compilation,proxyResolution")];
    let reply = service.get(&path, &fields, |_| false).await?;
    let body = reply.json();
    match (reply.status, body["message"].as_str()) {
        (StatusCode::OK, _) => {}
        // Any other 404 is about the URL, and says nothing of the address.
        (StatusCode::NOT_FOUND, _) if body.get("match").is_some() => return Ok(None),
        (status, Some(message)) => bail!("Sourcify answered {status}: {message}"),
        (status, None) => bail!("Sourcify answered {status}"),
    }
    let sources = sources(&body["sources"]).context("cannot read Sourcify's reply")?;
    ensure!(!sources.is_empty(), "Sourcify's reply for {address} holds no source");
    let proxy = &body["proxyResolution"];
    let implementations = proxy["implementations"].as_array().into_iter().flatten();
    let doubt = proxy["proxyResolutionError"]["message"].as_str();
    Ok(Some(Verified {
        service: service.name,
        name: body["compilation"]["name"].as_str().unwrap_or("The contract").into(),
        sources,
        remappings: remappings(&body["compilation"]["compilerSettings"]),
        implementations: (implementations.filter_map(|it| it["address"].as_str()?.parse().ok()))
            .collect(),
        doubt: doubt.map(|why| format!("Sourcify could not tell whether it is a proxy: {why}")),
    }))
}
