//! Runs the real binary on real processes and sockets, with a cleared environment and a temporary home.

mod autohand;
mod bad_input;
mod claude;
mod codex;
mod columns;
mod formats;
mod generated;
mod guard;
mod hooks;
mod inferred;
mod layers;
mod library;
mod looks;
mod orchestrator;
mod projects;
mod properties;
mod queries;
mod scripts;
mod stand_in;
mod tables;
mod transcripts;
mod wait;
mod watch;
mod whoami;
mod wolfpack;
mod world;
