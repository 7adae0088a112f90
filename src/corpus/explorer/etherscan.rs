//! Etherscan's API, version 2: one URL and one key for every chain.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{Address, Reply, Service, Verified, remappings, sources};

pub const URL: &str = "https://api.etherscan.io/v2/api";

pub async fn ask(
    service: &Service,
    key: &str,
    address: &Address,
    chain: u64,
) -> Result<Option<Verified>> {
    let query = [
        ("chainid", &*chain.to_string()),
        ("module", "contract"),
        ("action", "getsourcecode"),
        ("address", &address.to_string()),
        ("apikey", key),
    ];
    let reply = service.get("", &query, is_busy).await?;
    let body = reply.json();
    // Errors come under HTTP 200, with their text in place of the result.
    match &body["result"] {
        Value::String(why) => bail!("Etherscan answered: {why}"),
        result if result[0]["SourceCode"].is_string() => {
            verified(service, &result[0], address).context("cannot read Etherscan's reply")
        }
        _ => bail!("Etherscan answered {}, with no result", reply.status),
    }
}

/// Waiting helps with the limit for a second, and not with that for a day.
fn is_busy(reply: &Reply) -> bool {
    let said = reply.json()["result"].as_str().unwrap_or_default().to_lowercase();
    (said.contains("rate limit") && !said.contains("daily")) || said.contains("too busy")
}

fn verified(service: &Service, contract: &Value, address: &Address) -> Result<Option<Verified>> {
    let field = |name: &str| contract[name].as_str().unwrap_or_default();
    let (code, name) = (field("SourceCode"), field("ContractName"));
    let (sources, remappings) = match code.trim() {
        "" => return Ok(None),
        // A map of files, or the compiler's standard input inside a second pair of braces.
        json if json.starts_with('{') => {
            let inner = json.strip_prefix('{').filter(|inner| inner.starts_with('{'));
            let input: Value =
                serde_json::from_str(inner.and_then(|it| it.strip_suffix('}')).unwrap_or(json))?;
            let files = input.get("sources").filter(|_| input["language"].is_string());
            (sources(files.unwrap_or(&input))?, remappings(&input["settings"]))
        }
        _ => {
            let kind = if field("CompilerVersion").starts_with("vyper") { "vy" } else { "sol" };
            let stem = if name.is_empty() { "Contract" } else { name };
            ([(format!("{stem}.{kind}"), code.into())].into(), Vec::new())
        }
    };
    let implementation = field("Implementation").parse().ok();
    let implementation = implementation.filter(|it| field("Proxy") == "1" && it != address);
    Ok(Some(Verified {
        service: service.name,
        name: name.into(),
        sources,
        remappings,
        implementations: Vec::from_iter(implementation),
        doubt: None,
    }))
}
