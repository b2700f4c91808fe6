//! The `squadrant` command.

fn main() -> std::process::ExitCode {
    squadrant::main()
}
