//! Runs the real binary on real processes and sockets, with a cleared environment and a temporary home.
//!
//! A module whose tests all need a Unix program is left out on Windows.

mod at_risk;
mod autohand;
mod bad_input;
mod changes;
mod claude;
mod codex;
mod columns;
#[cfg(unix)]
mod command_lines;
mod copies;
mod diff;
#[cfg(unix)]
mod doctor;
mod every_agent;
mod formats;
mod forms;
mod generated;
mod guard;
mod history;
mod hooks;
#[cfg(unix)]
mod hosts;
mod inferred;
mod launching;
mod layers;
mod layouts;
mod library;
mod log;
mod log_details;
mod looks;
mod more_agents;
#[cfg(unix)]
mod namesake;
mod orchestrator;
mod owners;
mod processes;
mod projects;
mod properties;
mod queries;
mod questions;
mod recap;
mod recipes;
mod recover;
mod resources;
mod scripts;
mod search;
mod secrets;
mod stand_in;
mod tables;
mod tasks;
mod tour;
mod transcripts;
mod unreadable;
mod usage;
mod wait;
mod watch;
mod whoami;
#[cfg(windows)]
mod windows;
mod windows_logs;
#[cfg(unix)]
mod wolfpack;
mod worktrees;
mod world;
