//! Codex's hooks and plugins. It runs a hook only if the user has trusted it as it now is.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::claude;
use super::document::{self, Json};
use super::handler::{self, Handler, Layout};
use super::inspection::{Inspection, PLUGIN, Problem};
use crate::input::file;

const LAYOUT: Layout = Layout {
    tools: &["Bash", "apply_patch"],
    ..Layout::USUAL
};
const DEFAULT_TIMEOUT: u64 = 600;

/// Codex refuses a `hooks.json` with any other key, or with one of these twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HooksFile {
    hooks: Value,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let files = ["hooks.json", "config.toml"].map(|name| inspection.folder.join(name));
    inspection.find(files.into(), |path| {
        let config = config(inspection)?;
        let hooks = if path.ends_with("hooks.json") {
            hooks_file(path)?
        } else {
            config["hooks"].clone()
        };
        let sources = [
            path.to_owned(),
            file::resolve(&inspection.folder).join(path.file_name().unwrap_or_default()),
        ];
        check_hooks(
            inspection,
            &config,
            &hooks,
            &sources.map(|source| source.display().to_string()),
        )
    })
}

pub fn plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    let is_named = file::read(&inspection.folder.join("config.toml"), file::MIB)
        .is_ok_and(|config| config.text.contains(PLUGIN));
    let config = if is_named {
        config(inspection)?
    } else {
        Value::Null
    };
    let entry = &config["plugins"][PLUGIN];
    if entry.is_null() || entry["enabled"] == false {
        return Err(Problem::Absent);
    }
    if config["features"]["plugins"] == false {
        return Err(Problem::broken(
            "config.toml turns plugins off; remove features.plugins",
        ));
    }
    let versions = file::children(
        &inspection.folder.join("plugins/cache/squadrant/squadrant"),
        |_| true,
    );
    let hooks = claude::plugin_hooks(versions.iter().flatten().max().map(PathBuf::as_path))?;
    check_hooks(
        inspection,
        &config,
        &hooks,
        &[format!("{PLUGIN}:hooks/hooks.json")],
    )
}

fn config(inspection: &Inspection<'_>) -> Result<Value, Problem> {
    let path = inspection.folder.join("config.toml");
    if path.exists() {
        document::toml(&path)
    } else {
        Ok(Value::Null)
    }
}

fn hooks_file(path: &Path) -> Result<Value, Problem> {
    Json::STRICT.read(path)?;
    let file: HooksFile = serde_json::from_str(&document::text(path, false)?)
        .map_err(|_| Problem::broken("hooks.json must have one key, `hooks`"))?;
    if file
        .hooks
        .as_object()
        .is_some_and(|events| events.values().all(handler::are_groups))
    {
        Ok(file.hooks)
    } else {
        Err(Problem::broken(
            "Codex ignores all of hooks.json, since a hook in it is invalid",
        ))
    }
}

/// `sources` are the names under which Codex may have recorded its trust in these hooks.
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
    handler::check(
        inspection,
        &LAYOUT,
        &handler::in_groups(hooks, &LAYOUT),
        |handler| {
            let (group, index) = handler.position;
            let mut states = sources.iter().map(|source| {
                &config["hooks"]["state"][format!("{source}:pre_tool_use:{group}:{index}")]
            });
            match states.find(|state| state["trusted_hash"] == hash(handler)) {
                None => Err(Problem::broken(
                    "Codex skips it until you trust it as it now is; start codex, and trust the hooks when it asks",
                )),
                Some(state) if state["enabled"] == false => Err(Problem::broken(
                    "it is disabled; enable it with /hooks in Codex",
                )),
                Some(_) => Ok(()),
            }
        },
    )
}

/// Codex hashes a hook as compact JSON with sorted keys, in which its defaults are filled in.
fn hash(handler: &Handler<'_>) -> String {
    let timeout = handler.fields["timeout"]
        .as_u64()
        .unwrap_or(DEFAULT_TIMEOUT);
    let mut hook =
        json!({"async": false, "command": handler.command, "timeout": timeout, "type": "command"});
    if let Some(message) = handler.fields["statusMessage"].as_str() {
        hook["statusMessage"] = json!(message);
    }
    let mut identity = json!({"event_name": "pre_tool_use", "hooks": [hook]});
    if handler.matcher.is_string() {
        identity["matcher"] = handler.matcher.clone();
    }
    identity.sort_all_objects();
    let digits: Vec<_> = Sha256::digest(identity.to_string())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("sha256:{}", digits.concat())
}
