fn main() -> std::process::ExitCode {
    solscope::cli::main()
}
