//! Checks that Codex would run the guard. Codex runs a hook only if the user has trusted its text.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::spec::SPEC;
use crate::hook::installed::files::{self, JsonDialect};
use crate::hook::installed::handler::{self, Handler, HookSchema};
use crate::hook::installed::plugin::{self, PLUGIN_ID};
use crate::hook::installed::{Inspection, Problem};
use crate::input::file::{self, MIB};

const SCHEMA: HookSchema = HookSchema::usual(&SPEC.tools);
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

/// Codex refuses a `hooks.json` with any other key, or with one of these twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HooksFile {
    hooks: Value,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let files = ["hooks.json", "config.toml"].map(|name| inspection.folder.join(name));
    inspection.find_working(files.into(), check_file)
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    let config = read_config(inspection)?;
    let hooks = if path.ends_with("hooks.json") {
        read_hooks_file(path)?
    } else {
        config["hooks"].clone()
    };
    let real_path = file::resolve(&inspection.folder).join(path.file_name().unwrap_or_default());
    let sources = [path.display().to_string(), real_path.display().to_string()];
    check_hooks(inspection, &config, &hooks, &sources)
}

pub fn check_plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    // An invalid config is the plugin's problem only if it names the plugin.
    let contents = file::read(&inspection.folder.join("config.toml"), MIB);
    if !contents.is_ok_and(|contents| contents.text.contains(PLUGIN_ID)) {
        return Err(Problem::Absent);
    }
    let config = read_config(inspection)?;
    let entry = &config["plugins"][PLUGIN_ID];
    if entry.is_null() || entry["enabled"] == false {
        return Err(Problem::Absent);
    }
    if config["features"]["plugins"] == false {
        return Err(Problem::broken(
            "config.toml turns plugins off; remove features.plugins",
        ));
    }
    let cache = inspection.folder.join("plugins/cache/squadrant/squadrant");
    let versions = file::children(&cache, |_| true).unwrap_or_default();
    let hooks = plugin::read_hooks(versions.into_iter().max().as_deref())?;
    let source = format!("{PLUGIN_ID}:hooks/hooks.json");
    check_hooks(inspection, &config, &hooks, &[source])
}

fn read_config(inspection: &Inspection<'_>) -> Result<Value, Problem> {
    let path = inspection.folder.join("config.toml");
    if path.exists() {
        files::read_toml(&path)
    } else {
        Ok(Value::Null)
    }
}

fn read_hooks_file(path: &Path) -> Result<Value, Problem> {
    // The first reading names the line of a syntax error, and the second checks the keys.
    JsonDialect::STRICT.read(path)?;
    let Ok(HooksFile { hooks, .. }) = serde_json::from_str(&files::read_text(path)?) else {
        return Err(Problem::broken("hooks.json must have one key, `hooks`"));
    };
    match hooks.as_object() {
        Some(events) if events.values().all(handler::are_valid_groups) => Ok(hooks),
        _ => Err(Problem::broken(
            "Codex ignores all of hooks.json, since a hook in it is invalid",
        )),
    }
}

/// `sources` are the names under which Codex may have recorded the user's trust in these hooks.
fn check_hooks(
    inspection: &Inspection<'_>,
    config: &Value,
    hooks: &Value,
    sources: &[String],
) -> Result<(), Problem> {
    if config["features"]["hooks"] == false || config["features"]["codex_hooks"] == false {
        return Err(Problem::broken(
            "config.toml turns all hooks off; remove that from its features",
        ));
    }
    let handlers = handler::in_groups(hooks, &SCHEMA);
    handler::check_with(inspection, &SCHEMA, &handlers, |handler| {
        check_trust(config, sources, handler)
    })
}

fn check_trust(config: &Value, sources: &[String], handler: &Handler<'_>) -> Result<(), Problem> {
    let hash = trust_hash(handler);
    for source in sources {
        let key = format!("{source}:pre_tool_use:{}:{}", handler.group, handler.index);
        let state = &config["hooks"]["state"][key];
        if state["trusted_hash"] != hash {
            continue;
        }
        if state["enabled"] == false {
            return Err(Problem::broken(
                "it is disabled; enable it with /hooks in Codex",
            ));
        }
        return Ok(());
    }
    Err(Problem::broken(
        "Codex skips it until you trust it as it now is; start codex, and trust the hooks when it \
         asks",
    ))
}

/// Codex hashes a hook as compact JSON with sorted keys, in which its defaults are filled in.
fn trust_hash(handler: &Handler<'_>) -> String {
    let timeout = handler.fields["timeout"].as_u64();
    let mut hook = json!({
        "async": false,
        "command": handler.command,
        "timeout": timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
        "type": "command",
    });
    if let Some(message) = handler.fields["statusMessage"].as_str() {
        hook["statusMessage"] = json!(message);
    }
    let mut identity = json!({"event_name": "pre_tool_use", "hooks": [hook]});
    if handler.matcher.is_string() {
        identity["matcher"] = handler.matcher.clone();
    }
    identity.sort_all_objects();
    let digest = Sha256::digest(identity.to_string());
    let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}
